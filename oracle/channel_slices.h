#pragma once

#include "oracle/rule.h"

namespace litecheck::oracle {

// For an op whose operands are data, weights with a row for each output channel, and a bias. Large
// weights are evaluated a few rows at a time, as all of them in float64 take 16 times their bytes.
RealOutputs evaluate_in_slices(const Node& node, RealOutputs (*evaluate)(const Node& node));

}  // namespace litecheck::oracle
