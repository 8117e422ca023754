#pragma once

#include "oracle/requantization.h"
#include "oracle/rule.h"

// The last step of each quantized op that combines two operands, for the rounding rules.
namespace litecheck::oracle::binary_ops {

using Steps = std::vector<Requantization>;

Steps sum_steps(RoundingRule rule, const Node& node, std::span<const double> results);
Steps difference_steps(RoundingRule rule, const Node& node, std::span<const double> results);
Steps product_steps(RoundingRule rule, const Node& node, std::span<const double> results);
Steps prelu_steps(RoundingRule rule, const Node& node, std::span<const double> results);

}  // namespace litecheck::oracle::binary_ops
