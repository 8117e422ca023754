#pragma once

#include "kernels/activation_range.h"
#include "kernels/broadcast.h"
#include "kernels/kernel.h"

namespace litecheck::kernels {

struct DivParams {
  Broadcast broadcast;
  int32_t left_zero_point;
  int32_t right_zero_point;
  int32_t output_zero_point;
  Multiplier multiplier;
  ActivationRange range;
  Rounding rounding;
};

Result<DivParams> plan_div(const Node& node, Rounding rounding);
// Eval refuses an integer divisor of zero, and INT32_MIN / -1.
Result<Eval> reference_div(const Node& node, Rounding rounding);

}  // namespace litecheck::kernels
