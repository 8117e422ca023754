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

// Each validates the node in full.
using Planner = Result<Plan>(const Node& node, Rounding rounding);
Planner plan_binary, plan_conv, plan_curve, plan_depthwise_conv, plan_fully_connected, plan_pool,
    plan_relu;

// The reference kernels that run from those plans.
using PrepareFunction = Result<Eval>(const Node&, Rounding);
PrepareFunction reference_binary, reference_conv, reference_curve, reference_depthwise_conv,
    reference_fully_connected, reference_pool, reference_relu;

// Null for an op that has no kernel-level call.
Planner* find_planner(OpCode code);

}  // namespace litecheck::kernels
