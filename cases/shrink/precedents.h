#pragma once

#include "cases/shrink/causes.h"

namespace litecheck::cases {

// One fault is mostly in all types of its op, and its conditions need to be worked out only once.
// Returns nothing unless the sample's precedents account for all its failures, and for how often
// they come. Each cause is still shrunk.
std::vector<Cause> causes_by_precedent(const FailureSample& sample);

// Of the sample's cases that meet the conditions.
double failure_rate_of(const Cause& cause, const FailureSample& sample);

}  // namespace litecheck::cases
