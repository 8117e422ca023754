#pragma once

#include <vector>

#include "kernels/activation_range.h"
#include "kernels/kernel.h"
#include "kernels/window.h"

namespace litecheck::kernels {

struct DepthwiseParams {
  Window window;
  int32_t input_channels;
  int32_t depth_multiplier;
  int32_t input_zero_point;
  int32_t filter_zero_point;
  int32_t output_zero_point;
  ActivationRange range;
  Rounding rounding;
};

struct DepthwisePlan {
  DepthwiseParams params;
  // One for each output channel; none for float32.
  std::vector<Multiplier> multipliers;
};

Result<DepthwisePlan> plan_depthwise_conv(const Node& node, Rounding rounding);
Result<Eval> reference_depthwise_conv(const Node& node, Rounding rounding);

}  // namespace litecheck::kernels
