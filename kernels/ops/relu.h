#pragma once

#include "kernels/activation_range.h"
#include "kernels/kernel.h"

namespace litecheck::kernels {

// RELU, RELU6 and RELU_N1_TO_1: a change of quantization, then a clamp.
struct ReluParams {
  int64_t count;
  int32_t input_zero_point;
  int32_t output_zero_point;
  Multiplier multiplier;
  ActivationRange range;
  Rounding rounding;
};

Result<ReluParams> plan_relu(const Node& node, Rounding rounding);
Result<Eval> reference_relu(const Node& node, Rounding rounding);

}  // namespace litecheck::kernels
