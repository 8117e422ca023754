#pragma once

#include <span>

#include "harness/judge/finding.h"

namespace litecheck::harness {

// The findings that one fix seems likely to mend, by their indexes. Each is in one group.
std::vector<std::vector<size_t>> group_by_cause(std::span<const Finding> findings);

}  // namespace litecheck::harness
