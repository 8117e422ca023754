#pragma once

#include <optional>

#include "oracle/expectation.h"
#include "oracle/requantization.h"
#include "oracle/rounding_rule.h"

// What a rounding rule says about a whole node.
namespace litecheck::oracle {

// Whether such ops requantize an accumulator at all.
bool requantizes(OpCode op, DataType type);
// A 16x8 sum in 64 bits, for which TensorFlow Lite has only kMultiplier16.
bool has_wide_accumulator(const Node& node);

// For each element of the output. Empty where the rule says nothing about the node, or the node
// has no one answer.
std::vector<Requantization> requantizations(RoundingRule rule, const Node& node,
                                            const Expectation& expectation);

// An expectation that allows the rule's results alone, where it has any.
std::optional<Expectation> expect_exactly(RoundingRule rule, const Node& node,
                                          const Expectation& expectation);

// What a build with `rule` does for this node: the two Q31 rules give way for a wide accumulator.
RoundingRule as_built(RoundingRule rule, const Node& node);

}  // namespace litecheck::oracle
