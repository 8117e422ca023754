#include "kernels/operands.h"

#include <cmath>

namespace litecheck::kernels {

Status check_scales(const Quantization& quantization) {
  LITECHECK_REQUIRE(!quantization.scales.empty(), "a quantized tensor has no scale");
  LITECHECK_REQUIRE(quantization.scales.size() == quantization.zero_points.size(),
                    "there are {} scales and {} zero points", quantization.scales.size(),
                    quantization.zero_points.size());
  for (const float scale : quantization.scales) {
    LITECHECK_REQUIRE(std::isfinite(scale) && scale > 0, "the scale {} is not positive and finite",
                      scale);
  }
  return {};
}

Status check_activation(const Tensor& tensor) {
  if (!holds_codes(tensor.type)) {
    LITECHECK_REQUIRE(!tensor.is_quantized(), "quantized {} is not supported",
                      type_name(tensor.type));
    return {};
  }
  LITECHECK_TRY(check_scales(tensor.quantization));
  LITECHECK_REQUIRE(tensor.quantization.scales.size() == 1, "an activation has several scales");
  const CodeRange allowed =
      tensor.type == DataType::INT16 ? CodeRange{0, 0} : code_range(tensor.type);
  LITECHECK_REQUIRE(tensor.zero_point() >= allowed.min && tensor.zero_point() <= allowed.max,
                    "the zero point {} is not allowed for {}", tensor.zero_point(),
                    type_name(tensor.type));
  return {};
}

Status check_activation_of(const Tensor& tensor, DataType type) {
  LITECHECK_REQUIRE(tensor.type == type, "an operand is {}, not {}", type_name(tensor.type),
                    type_name(type));
  return check_activation(tensor);
}

Status check_plain_of(const Tensor& tensor, DataType type) {
  LITECHECK_REQUIRE(tensor.type == type && !tensor.is_quantized(),
                    "an operand is not {} without a scale", type_name(type));
  return {};
}

Status check_elementwise(const Node& node) {
  LITECHECK_TRY(check_activation(node.input(0)));
  LITECHECK_TRY(check_activation_of(node.output(), node.input(0).type));
  return check_shape(node.output(), node.input(0).shape);
}

Status check_shape(const Tensor& output, const Shape& expected) {
  LITECHECK_REQUIRE(output.shape == expected, "the output's shape is {}, not {}",
                    shape_text(output.shape), shape_text(expected));
  return {};
}

Status check_same_quantization(const Tensor& input, const Tensor& output, double scale_tolerance) {
  if (!input.is_quantized()) return {};
  const double gap = std::abs(static_cast<double>(input.scale()) - output.scale());
  LITECHECK_REQUIRE(gap <= scale_tolerance && input.zero_point() == output.zero_point(),
                    "the input and the output are quantized differently");
  return {};
}

Status check_fixed_output(const Tensor& output, bool is_symmetric) {
  if (!holds_codes(output.type)) return {};
  const auto [min, max] = code_range(output.type);
  const int32_t zero_point = is_symmetric ? (min + max + 1) / 2 : min;
  const int32_t steps = max + 1 - zero_point;
  LITECHECK_REQUIRE(output.quantization.scales == std::vector{1 / static_cast<float>(steps)} &&
                        output.quantization.zero_points == std::vector<int64_t>{zero_point},
                    "the output's scale must be 1/{} and its zero point {}", steps, zero_point);
  return {};
}

Result<size_t> resolve_axis(int32_t axis, const Tensor& tensor) {
  LITECHECK_REQUIRE(axis >= -tensor.rank() && axis < tensor.rank(),
                    "axis {} is out of range for rank {}", axis, tensor.rank());
  return static_cast<size_t>(axis < 0 ? axis + tensor.rank() : axis);
}

Result<std::vector<int64_t>> read_indices(const Tensor& tensor, bool allow_int64) {
  const bool is_integer =
      tensor.type == DataType::INT32 || (allow_int64 && tensor.type == DataType::INT64);
  LITECHECK_REQUIRE(is_integer && tensor.has_data(),
                    "an operand of indices is not a constant of the right type");
  return to_integers(tensor);
}

Status check_moved(const Tensor& input, const Tensor& output) {
  if (input.type == output.type && !input.is_quantized() && !output.is_quantized()) return {};
  LITECHECK_TRY(check_activation(input));
  LITECHECK_TRY(check_activation_of(output, input.type));
  return check_same_quantization(input, output, 0);
}

Multiplier multiplier_of(double ratio) { return quantize_multiplier(std::abs(ratio)).value(); }

int32_t zero_point_of(const Tensor& tensor) {
  return tensor.is_quantized() ? static_cast<int32_t>(tensor.zero_point()) : 0;
}

}  // namespace litecheck::kernels
