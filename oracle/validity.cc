#include "oracle/validity.h"

#include <algorithm>
#include <cfloat>
#include <utility>

namespace litecheck::oracle {
namespace {

Status require_type(const Tensor& tensor, TypeSet types) {
  if (types.contains(tensor.type)) return {};
  // Where the op has a choice of types, some runtime may offer more.
  LITECHECK_REQUIRE(types.size() == 1, "{}this op in {}", kNotJudged, type_name(tensor.type));
  return fail("an operand has the wrong type, {}", type_name(tensor.type));
}

Status require_quantization(const Quantization& quantization, size_t channels,
                            CodeRange zero_points) {
  LITECHECK_REQUIRE(
      quantization.scales.size() == channels && quantization.zero_points.size() == channels,
      "a tensor has {} scales and {} zero points where {} are due", quantization.scales.size(),
      quantization.zero_points.size(), channels);
  for (size_t i = 0; i < channels; ++i) {
    LITECHECK_REQUIRE(quantization.scales[i] > 0 && quantization.scales[i] <= FLT_MAX,
                      "a scale is not a positive number");
    const int64_t zero_point = quantization.zero_points[i];
    LITECHECK_REQUIRE(zero_point >= zero_points.min && zero_point <= zero_points.max,
                      "the zero point {} is outside {}..{}", zero_point, zero_points.min,
                      zero_points.max);
  }
  return {};
}

constexpr CodeRange kSymmetric{0, 0};

}  // namespace

Status require_activation(const Tensor& tensor, TypeSet types) {
  LITECHECK_TRY(require_type(tensor, types));
  return require_activation(tensor);
}

Status require_activation(const Tensor& tensor) {
  LITECHECK_REQUIRE(tensor.is_quantized() == holds_codes(tensor.type), "{}{} {} a scale",
                    kNotJudged, type_name(tensor.type), tensor.is_quantized() ? "with" : "without");
  if (!tensor.is_quantized()) return {};
  const Quantization& quantization = tensor.quantization;
  const bool is_by_channel = quantization.scales.size() > 1 && quantization.axis >= 0 &&
                             quantization.axis < tensor.rank() &&
                             std::cmp_equal(quantization.scales.size(),
                                            tensor.shape[static_cast<size_t>(quantization.axis)]);
  LITECHECK_REQUIRE(!is_by_channel, "{}this operand with a scale for each channel", kNotJudged);
  LITECHECK_TRY(require_quantization(quantization, 1, code_range(tensor.type)));
  // The specification has none, but the runtimes check that only for some ops.
  LITECHECK_REQUIRE(tensor.type != DataType::INT16 || tensor.zero_point() == 0,
                    "{}int16 with a zero point", kNotJudged);
  return {};
}

Status require_plain(const Tensor& tensor, DataType type) {
  LITECHECK_TRY(require_type(tensor, {type}));
  LITECHECK_REQUIRE(!tensor.is_quantized(), "{}this op on {} with a scale", kNotJudged,
                    type_name(type));
  return {};
}

Status require_weights(const Tensor& weights, DataType input_type, int32_t channel_axis) {
  const bool is_hybrid = input_type == DataType::FLOAT32 && holds_codes(weights.type);
  const bool is_16x16 = input_type == DataType::INT16 && weights.type == DataType::INT16;
  LITECHECK_REQUIRE(!is_hybrid && !is_16x16 && is_numeric(weights.type),
                    "{}{} weights on a {} input", kNotJudged, type_name(weights.type),
                    type_name(input_type));
  if (input_type != DataType::INT8 && input_type != DataType::INT16) {
    return require_activation(weights, {input_type});
  }
  LITECHECK_TRY(require_type(weights, {DataType::INT8}));
  if (weights.quantization.scales.size() <= 1) {
    return require_quantization(weights.quantization, 1, kSymmetric);
  }
  LITECHECK_REQUIRE(weights.quantization.axis == channel_axis,
                    "the weights are quantized along axis {}, not {}", weights.quantization.axis,
                    channel_axis);
  const auto channels = static_cast<size_t>(weights.shape[static_cast<size_t>(channel_axis)]);
  LITECHECK_REQUIRE(weights.quantization.scales.size() != channels ||
                        weights.quantization.zero_points != std::vector<int64_t>{0},
                    "{}one zero point for several scales", kNotJudged);
  return require_quantization(weights.quantization, channels, kSymmetric);
}

Status require_bias(const Tensor& bias, TypeSet types, int32_t channels) {
  LITECHECK_TRY(require_type(bias, types));
  LITECHECK_REQUIRE(std::cmp_equal(bias.count(), channels),
                    "the bias does not have one value for each channel");
  if (bias.type == DataType::FLOAT32) return {};
  // Its stored scale is not checked: runtimes take the input's times the weights'.
  for (const int64_t zero_point : bias.quantization.zero_points) {
    LITECHECK_REQUIRE(zero_point == 0, "the bias has a zero point");
  }
  return {};
}

bool has_equal_quantization(const Tensor& a, const Tensor& b) {
  return !a.is_quantized() || (a.scale() == b.scale() && a.zero_point() == b.zero_point());
}

Status require_equal_quantization(const Tensor& a, const Tensor& b) {
  LITECHECK_REQUIRE(has_equal_quantization(a, b),
                    "{}operands that differ in quantization, where the op does not rescale",
                    kNotJudged);
  return {};
}

Status require_clamp(Activation activation) {
  // TANH and SIGN_BIT follow RELU6 in the format.
  constexpr int kLastInFormat = 5;
  LITECHECK_REQUIRE(activation >= Activation::NONE && static_cast<int>(activation) <= kLastInFormat,
                    "the fused activation is not one of the format's");
  LITECHECK_REQUIRE(activation <= Activation::RELU6, "{}a fused activation that is not a clamp",
                    kNotJudged);
  return {};
}

Status require_elements(const Tensor& tensor) {
  LITECHECK_REQUIRE(tensor.count() > 0, "{}this op on an empty tensor", kNotJudged);
  return {};
}

Result<Inferred> check_elementwise(const Node& node) {
  LITECHECK_TRY(require_activation(node.input(0)));
  LITECHECK_TRY(require_activation(node.output(), {node.input(0).type}));
  return Inferred{{node.input(0).shape}};
}

Status require_fixed_output(const Tensor& output, double lowest) {
  if (!holds_codes(output.type)) return {};
  const auto [min, max] = code_range(output.type);
  const double scale = (1 - lowest) / (max + 1 - min);
  LITECHECK_REQUIRE(output.quantization.scales == std::vector{static_cast<float>(scale)} &&
                        output.quantization.zero_points ==
                            std::vector{static_cast<int64_t>(min - lowest / scale)},
                    "{}an output quantization other than the fixed one", kNotJudged);
  return {};
}

Status require_moved(const Tensor& input, const Tensor& output) {
  if (input.type == output.type && !input.is_quantized() && !output.is_quantized()) return {};
  LITECHECK_TRY(require_activation(input));
  LITECHECK_TRY(require_activation(output, {input.type}));
  return require_equal_quantization(input, output);
}

Result<Indices> require_indices(const Tensor& tensor, bool may_be_int64) {
  LITECHECK_REQUIRE(tensor.type == DataType::INT32 || tensor.type == DataType::INT64,
                    "indices are of type {}", type_name(tensor.type));
  LITECHECK_REQUIRE(tensor.type == DataType::INT32 || may_be_int64, "{}int64 indices for this op",
                    kNotJudged);
  LITECHECK_REQUIRE(tensor.has_data(), "{}indices that are not constant", kNotJudged);
  return to_integers(tensor);
}

Result<Shape> require_extents(const Indices& extents) {
  Shape shape;
  for (const int64_t extent : extents) {
    LITECHECK_REQUIRE(extent >= 0 && extent <= INT32_MAX, "the output would have an extent of {}",
                      extent);
    shape.push_back(static_cast<int32_t>(extent));
  }
  return shape;
}

Result<size_t> require_axis(int64_t axis, int rank) {
  const int64_t from_front = axis < 0 ? axis + rank : axis;
  LITECHECK_REQUIRE(from_front >= 0 && from_front < rank, "the axis {} is outside a rank of {}",
                    axis, rank);
  return static_cast<size_t>(from_front);
}

}  // namespace litecheck::oracle
