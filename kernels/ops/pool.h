#pragma once

#include "kernels/activation_range.h"
#include "kernels/kernel.h"
#include "kernels/window.h"

namespace litecheck::kernels {

// The average, max and L2 pools. Padding is no part of a window, nor of its divisor.
struct PoolParams {
  Window window;
  int32_t channels;
  ActivationRange range;
};

Result<PoolParams> plan_pool(const Node& node);
Result<Eval> reference_pool(const Node& node, Rounding rounding);

}  // namespace litecheck::kernels
