#pragma once

#include "cases/shrink/confirmation.h"

namespace litecheck::cases {

// Conditions that hold for all failures of two faults are as wide as both and all between them.
// Finds two further ones that part the failures between them, and leave many passes outside both.
std::optional<std::array<Condition, 2>> find_split(const CampaignCases& inside);

// The two narrower hypotheses, each with a smallest case of its own, if it can be split.
std::optional<std::array<TestedHypothesis, 2>> split(const TestedHypothesis& whole,
                                                     const FailureSample& sample);

}  // namespace litecheck::cases
