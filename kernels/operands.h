#pragma once

#include "kernels/fixed_point.h"
#include "model/model.h"
#include "model/result.h"

// Checks and conversions that the Prepare functions share.
namespace litecheck::kernels {

// The first `required` inputs must be present, and `optional` more may follow.
Status check_arity(const Node& node, size_t required, size_t optional, size_t outputs);

// A float32 or quantized activation, or int32 where allowed. A quantized one needs one positive,
// finite scale and one zero point within its type, which is 0 for int16.
Status check_activation(const Tensor& tensor, bool allow_int32 = false);
// An activation of the given type.
Status check_activation_of(const Tensor& tensor, DataType type);
Status check_scales(const Quantization& quantization);

Status check_shape(const Tensor& output, const Shape& expected);
// For ops that move codes without rescaling them. Scales may differ by `scale_tolerance`.
Status check_same_quantization(const Tensor& input, const Tensor& output, double scale_tolerance);

// Wraps a negative axis.
Result<size_t> resolve_axis(int32_t axis, const Tensor& tensor);

// The values of a constant int32 operand, or of an int64 one where that is allowed.
Result<std::vector<int64_t>> read_indices(const Tensor& tensor, bool allow_int64 = false);

// An input of any of the five types, and an output of its type and quantization.
Status check_moved(const Tensor& input, const Tensor& output);

// A tensor's scale, widened so that multipliers are formed in double.
inline double scale_of(const Tensor& tensor) {
  return is_quantized(tensor.type) ? tensor.scale() : 1.0;
}
// For a ratio of checked scales, which is always finite. The sign is dropped.
Multiplier multiplier_of(double ratio);

// The zero point of a checked activation; 0 for float32 and int32.
int32_t zero_point_of(const Tensor& tensor);

}  // namespace litecheck::kernels
