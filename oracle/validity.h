#pragma once

#include <initializer_list>

#include "oracle/rule.h"

// The rules that many ops share. They are written apart from the kernels' Prepare on purpose: a
// property holds the two to the same verdict.
namespace litecheck::oracle {

// One that an op computes with: if it holds codes, with sound per-tensor quantization.
Status require_activation(const Tensor& tensor);
// The same, and of one of the types.
Status require_activation(const Tensor& tensor, TypeSet types);
// Of the type, and with no scale, even if the type could hold codes.
Status require_plain(const Tensor& tensor, DataType type);
// Weights for `input_type`, with one scale or, if int8, one for each index of `channel_axis`.
Status require_weights(const Tensor& weights, DataType input_type, int32_t channel_axis);
Status require_bias(const Tensor& bias, TypeSet types, int32_t channels);
bool has_equal_quantization(const Tensor& a, const Tensor& b);
// Most ops that do not rescale never look, so a difference is not judged rather than malformed.
Status require_equal_quantization(const Tensor& a, const Tensor& b);
// For an op whose empty forms only some runtimes take.
Status require_elements(const Tensor& tensor);
Status require_clamp(Activation activation);

// One input, and an output of its type and shape.
Result<Inferred> check_elementwise(const Node& node);
// The quantization that the specification fixes: its codes cover `lowest` up to 1.
Status require_fixed_output(const Tensor& output, double lowest);

// An output of the input's type and quantization, if it has any.
Status require_moved(const Tensor& input, const Tensor& output);

// The values of an operand of indices, which is a constant or has been fed.
using Indices = std::vector<int64_t>;
Result<Indices> require_indices(const Tensor& tensor, bool may_be_int64 = false);
// Extents that must each fit int32.
Result<Shape> require_extents(const Indices& extents);

// The axis counted from the front.
Result<size_t> require_axis(int64_t axis, int rank);

}  // namespace litecheck::oracle
