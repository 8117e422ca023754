#pragma once

#include "kernels/kernel.h"
#include "model/weight_form.h"

// Hybrid and int4 weights. Eval widens them, rounds float data to the 8-bit grid that a hybrid
// kernel would multiply on, and hands both to the op's ordinary kernel.
namespace litecheck::kernels {

// How an op uses its weights, which are input 1.
struct WeightUse {
  int32_t channel_axis = 0;
  // Float data has a grid for each group of this many values, `group_stride` apart.
  int64_t group_length;
  int64_t group_stride = 1;
  bool is_asymmetric;
};

// The node alone, with weights of the type that its data calls for, and no values in them.
Subgraph with_wide_weights(const Node& node, bool is_on_floats);

// `use` gets a node whose shapes and options `ordinary` has accepted.
Result<Eval> prepare_any_weights(const Node& node, Rounding rounding, Prepare ordinary,
                                 WeightUse (*use)(const Node& node));

// The same as a row's Prepare.
template <Prepare kOrdinary, WeightUse (*kUse)(const Node&)>
Result<Eval> with_any_weights(const Node& node, Rounding rounding) {
  return prepare_any_weights(node, rounding, kOrdinary, kUse);
}

// Codes of 8 or 4 bits with one scale, one for each index of an axis, or one for each block.
class CodedTensor {
 public:
  static Result<CodedTensor> check(const Tensor& tensor);

  void dequantize(const void* data, float* values) const;

 private:
  explicit CodedTensor(const Tensor& tensor);

  DataType type_;
  size_t count_;
  size_t run_;
  Quantization quantization_;
};

}  // namespace litecheck::kernels
