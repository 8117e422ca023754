#pragma once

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

// The zero point of a checked activation; 0 for float32 and int32.
int32_t zero_point_of(const Tensor& tensor);

}  // namespace litecheck::kernels
