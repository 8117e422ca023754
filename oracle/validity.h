#pragma once

#include <initializer_list>

#include "oracle/rule.h"

// The rules that many ops share. They are written apart from the kernels' Prepare on purpose: a
// property holds the two to the same verdict.
namespace litecheck::oracle {

struct Arity {
  size_t inputs;
  size_t optional_inputs = 0;
  size_t outputs = 1;
};
Status require_arity(const Node& node, Arity arity);

using Types = std::initializer_list<DataType>;
inline constexpr Types kFloatAndQuantized{DataType::FLOAT32, DataType::UINT8, DataType::INT8,
                                          DataType::INT16};
inline constexpr Types kAllTypes{DataType::FLOAT32, DataType::UINT8, DataType::INT8,
                                 DataType::INT16, DataType::INT32};

// One of the types and, if that is a quantized one, with sound per-tensor quantization.
Status require_activation(const Tensor& tensor, Types types);
// Weights for `input_type`, with one scale or, if int8, one for each index of `channel_axis`.
Status require_weights(const Tensor& weights, DataType input_type, int32_t channel_axis);
Status require_bias(const Tensor& bias, Types types, int32_t channels);
Status require_equal_quantization(const Tensor& a, const Tensor& b);
Status require_clamp(Activation activation);

// An input of any of the five types, and an output of its type and quantization.
Status require_moved(const Tensor& input, const Tensor& output);

// The values of a constant operand of indices.
using Indices = std::vector<int64_t>;
Result<Indices> require_indices(const Tensor& tensor, bool may_be_int64 = false);
// Extents that must each fit int32.
Result<Shape> require_extents(const Indices& extents);

// The axis counted from the front.
Result<size_t> require_axis(int64_t axis, int rank);

}  // namespace litecheck::oracle
