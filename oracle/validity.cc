#include "oracle/validity.h"

#include <algorithm>
#include <cfloat>

namespace litecheck::oracle {
namespace {

Status require_type(const Tensor& tensor, Types types) {
  if (std::ranges::find(types, tensor.type) != types.end()) return {};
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

Status require_arity(const Node& node, Arity arity) {
  bool complete = node.output_count() == arity.outputs &&
                  node.input_count() <= arity.inputs + arity.optional_inputs;
  for (size_t i = 0; i < arity.inputs; ++i) complete = complete && node.has_input(i);
  LITECHECK_REQUIRE(complete, "an operand is missing, or there is one too many");
  return {};
}

Status require_activation(const Tensor& tensor, Types types) {
  LITECHECK_TRY(require_type(tensor, types));
  if (!is_quantized(tensor.type)) return {};
  LITECHECK_REQUIRE(!tensor.quantization.scales.empty(), "{}{} without a scale", kNotJudged,
                    type_name(tensor.type));
  return require_quantization(
      tensor.quantization, 1,
      tensor.type == DataType::INT16 ? kSymmetric : code_range(tensor.type));
}

Status require_weights(const Tensor& weights, DataType input_type, int32_t channel_axis) {
  const bool is_hybrid = input_type == DataType::FLOAT32 && is_quantized(weights.type);
  LITECHECK_REQUIRE(!is_hybrid && is_numeric(weights.type), "{}{} weights on a {} input",
                    kNotJudged, type_name(weights.type), type_name(input_type));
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
  return require_quantization(weights.quantization, channels, kSymmetric);
}

Status require_bias(const Tensor& bias, Types types, int32_t channels) {
  LITECHECK_TRY(require_type(bias, types));
  LITECHECK_REQUIRE(bias.rank() == 1 && bias.shape[0] == channels,
                    "the bias is not a vector with a value for each channel");
  if (bias.type == DataType::FLOAT32) return {};
  // Its stored scale is not checked: runtimes take the input's times the weights'.
  for (const int64_t zero_point : bias.quantization.zero_points) {
    LITECHECK_REQUIRE(zero_point == 0, "the bias has a zero point");
  }
  return {};
}

Status require_equal_quantization(const Tensor& a, const Tensor& b) {
  LITECHECK_REQUIRE(
      !is_quantized(a.type) || (a.scale() == b.scale() && a.zero_point() == b.zero_point()),
      "the op does not rescale, but its operands differ in quantization");
  return {};
}

Status require_clamp(Activation activation) {
  LITECHECK_REQUIRE(activation >= Activation::NONE && activation <= Activation::RELU6,
                    "the fused activation is none of NONE, RELU, RELU_N1_TO_1 and RELU6");
  return {};
}

Status require_moved(const Tensor& input, const Tensor& output) {
  LITECHECK_TRY(require_activation(input, kAllTypes));
  LITECHECK_TRY(require_activation(output, {input.type}));
  return require_equal_quantization(input, output);
}

Result<Indices> require_indices(const Tensor& tensor, bool may_be_int64) {
  LITECHECK_REQUIRE(tensor.type == DataType::INT32 || tensor.type == DataType::INT64,
                    "indices are of type {}", type_name(tensor.type));
  LITECHECK_REQUIRE(tensor.type == DataType::INT32 || may_be_int64, "{}int64 indices for this op",
                    kNotJudged);
  LITECHECK_REQUIRE(tensor.is_constant || tensor.count() == 0, "{}indices that are not constant",
                    kNotJudged);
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
