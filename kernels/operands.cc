#include "kernels/operands.h"

#include <cmath>

namespace litecheck::kernels {

Status check_arity(const Node& node, size_t required, size_t optional, size_t outputs) {
  LITECHECK_REQUIRE(node.input_count() <= required + optional, "{} inputs are too many",
                    node.input_count());
  for (size_t i = 0; i < required; ++i) {
    LITECHECK_REQUIRE(node.has_input(i), "input {} is missing", i);
  }
  LITECHECK_REQUIRE(node.output_count() == outputs, "there are {} outputs, not {}",
                    node.output_count(), outputs);
  return {};
}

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

Status check_activation(const Tensor& tensor, bool allow_int32) {
  if (tensor.type == DataType::FLOAT32 || (allow_int32 && tensor.type == DataType::INT32))
    return {};
  LITECHECK_REQUIRE(is_quantized(tensor.type), "{} is not supported", type_name(tensor.type));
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
  return check_activation(tensor, /*allow_int32=*/true);
}

Status check_shape(const Tensor& output, const Shape& expected) {
  LITECHECK_REQUIRE(output.shape == expected, "the output's shape is {}, not {}",
                    shape_text(output.shape), shape_text(expected));
  return {};
}

Status check_same_quantization(const Tensor& input, const Tensor& output, double scale_tolerance) {
  if (!is_quantized(input.type)) return {};
  const double gap = std::abs(static_cast<double>(input.scale()) - output.scale());
  LITECHECK_REQUIRE(gap <= scale_tolerance && input.zero_point() == output.zero_point(),
                    "the input and the output are quantized differently");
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
  LITECHECK_REQUIRE(is_integer && (tensor.is_constant || tensor.count() == 0),
                    "an operand of indices is not a constant of the right type");
  return to_integers(tensor);
}

Status check_moved(const Tensor& input, const Tensor& output) {
  LITECHECK_TRY(check_activation(input, /*allow_int32=*/true));
  LITECHECK_TRY(check_activation_of(output, input.type));
  return check_same_quantization(input, output, 0);
}

Multiplier multiplier_of(double ratio) { return quantize_multiplier(std::abs(ratio)).value(); }

int32_t zero_point_of(const Tensor& tensor) {
  return is_quantized(tensor.type) ? static_cast<int32_t>(tensor.zero_point()) : 0;
}

}  // namespace litecheck::kernels
