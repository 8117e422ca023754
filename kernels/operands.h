#pragma once

#include "kernels/fixed_point.h"
#include "model/node.h"
#include "model/result.h"

// Checks and conversions that the Prepare functions share.
namespace litecheck::kernels {

// A tensor that an op computes with. One of codes needs one positive, finite scale and one zero
// point within its type, which is 0 for int16. Any other must not be quantized.
Status check_activation(const Tensor& tensor);
// An activation of the given type.
Status check_activation_of(const Tensor& tensor, DataType type);
// Of the given type, and with no scale, even if the type could hold codes.
Status check_plain_of(const Tensor& tensor, DataType type);
// The first input and the output are activations of one type and shape.
Status check_elementwise(const Node& node);
Status check_scales(const Quantization& quantization);

Status check_shape(const Tensor& output, const Shape& expected);
// For ops that move codes without rescaling them. Scales may differ by `scale_tolerance`.
Status check_same_quantization(const Tensor& input, const Tensor& output, double scale_tolerance);

// The codes of a quantized output must cover -1..1 if it is symmetric, and else 0..1.
Status check_fixed_output(const Tensor& output, bool is_symmetric);

// Wraps a negative axis.
Result<size_t> resolve_axis(int32_t axis, const Tensor& tensor);

// The values of an int32 operand that has them, or of an int64 one where that is allowed.
Result<std::vector<int64_t>> read_indices(const Tensor& tensor, bool allow_int64 = false);

// An output of the input's type and quantization, if it has any.
Status check_moved(const Tensor& input, const Tensor& output);

// A tensor's scale, widened so that multipliers are formed in double.
inline double scale_of(const Tensor& tensor) {
  return tensor.is_quantized() ? tensor.scale() : 1.0;
}
// For a ratio of checked scales, which is always finite. The sign is dropped.
Multiplier multiplier_of(double ratio);

// The zero point of a checked activation; 0 where it is not quantized.
int32_t zero_point_of(const Tensor& tensor);

}  // namespace litecheck::kernels
