#pragma once

#include <litecheck/target.h>

#include <vector>

#include "kernels/kernel.h"

// Prepare for the compute ops. Its result is what every kernel for the op consumes: the built-in
// ones, a plug-in's and a board's. <litecheck/target.h> says what the fields mean.
namespace litecheck::kernels {

using Params = litecheck_params;

struct Plan {
  Params params;
  // For a quantized filter: one of each for every output channel.
  std::vector<int32_t> mantissas{};
  std::vector<int32_t> shifts{};
  std::vector<float> filter_scales{};
  // Of the built-in kernels.
  Rounding rounding = Rounding::kDouble;
};

// With the op and its checked operands filled in, and nothing else. Two of them may be null.
Params params_of(OpCode code, const Tensor& input, const Tensor* second, const Tensor* bias,
                 const Tensor& output);

// For an op with one input and an output of its type and shape.
Result<Plan> plan_elementwise(const Node& node, Rounding rounding,
                              Activation activation = Activation::NONE);

// Validates the node in full. Refuses an op that has no kernel-level call.
Result<Plan> plan_node(const Node& node, Rounding rounding);

}  // namespace litecheck::kernels
