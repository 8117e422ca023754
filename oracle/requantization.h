#pragma once

#include <span>
#include <vector>

#include "oracle/rounding_rule.h"

// The arithmetic of each rounding rule, bit for bit.
namespace litecheck::oracle {

// The last step to one output element: accumulator * first * second / output_scale.
struct Requantization {
  int64_t accumulator;
  float first;
  float second;
  float output_scale;
};

// In steps from the zero point, unclamped.
int64_t apply(RoundingRule rule, const Requantization& step);

// The steps that lead to exact `results`. `seconds` repeat along them.
std::vector<Requantization> steps_behind(std::span<const double> results, float first,
                                         std::span<const float> seconds, float output_scale);

}  // namespace litecheck::oracle
