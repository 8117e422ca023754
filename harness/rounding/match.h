#pragma once

#include <functional>

#include "harness/targets/outcome.h"
#include "oracle/rounding.h"

// Holding a target to a rule or to another target, bit for bit. Both fill in the outcome's
// comparison, and leave it out where there is nothing to go by.
namespace litecheck::harness {

void compare_with_rule(oracle::RoundingRule rule, const Model& model, Outcome& outcome);

// Floats are left to their bounds, as sums may run in any order. So is a case that the peer itself
// does not get right.
void compare_with_peer(std::string_view name, const std::function<Outcome()>& run_peer,
                       const Model& model, Outcome& outcome);

// `outputs` must have the expected sizes.
oracle::Expectation allowing_only(oracle::Expectation expectation, std::span<const Buffer> outputs);

}  // namespace litecheck::harness
