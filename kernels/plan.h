#pragma once

#include <litecheck/target.h>

#include <vector>

#include "kernels/kernel.h"

// Prepare for the compute ops. Its result is what every kernel for the op consumes: the built-in
// ones, a plug-in's and a board's. <litecheck/target.h> says what the fields mean.
namespace litecheck::kernels {

using Params = litecheck_params;

// The pointers of litecheck_buffers, in order.
namespace slot {
enum : uint8_t {
  kInput,
  kSecond,
  kBias,
  kMantissas,
  kShifts,
  kFilterScales,
  kOutput,
  kScratch,
  kState,
  kCellState,
  kTimeWeights,
  kGates,
  kParts = kGates + 3 * 4,
  kCount = kParts + LITECHECK_MAX_PARTS
};
static_assert(sizeof(litecheck_buffers) == kCount * sizeof(void*));
}  // namespace slot

// Says which of a node's inputs a call gets as one of its buffers.
struct Binding {
  size_t slot;
  size_t operand;
};

struct Plan {
  Params params;
  // For a quantized filter: one of each for every output channel.
  std::vector<int32_t> mantissas{};
  std::vector<int32_t> shifts{};
  std::vector<float> filter_scales{};
  // Of the built-in kernels.
  Rounding rounding = Rounding::kDouble;
  // Empty where `input`, `second` and `bias` are the first three.
  std::vector<Binding> bindings{};
  // The bytes of `second`, where it is none of the node's inputs.
  std::vector<uint8_t> made_second{};
};

// Those that a kernel can be declared for.
inline constexpr TypeSet kCallTypes{DataType::FLOAT32, DataType::INT32, DataType::UINT8,
                                    DataType::INT8, DataType::INT16};

// Of a checked tensor; all 0 for null.
litecheck_tensor tensor_of(const Tensor* tensor);

// With the op and its checked operands filled in, and nothing else. Two of them may be null.
Params params_of(OpCode code, const Tensor& input, const Tensor* second, const Tensor* bias,
                 const Tensor& output);

// For an op with one input and an output of its type and shape.
Result<Plan> plan_elementwise(const Node& node, Rounding rounding,
                              Activation activation = Activation::NONE);

// For an op whose only buffers are its first input and its output, both checked.
Plan plan_one_input(const Node& node);

// Validates the node in full. Refuses an op that has no kernel-level call.
Result<Plan> plan_node(const Node& node, Rounding rounding);

}  // namespace litecheck::kernels
