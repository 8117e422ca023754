#pragma once

#include "cases/generate/generator.h"
#include "oracle/rounding.h"

namespace litecheck::cases {

// Case `index` of the series, with its scales moved so that a result lies on a tie or where `rule`
// and another part ways. Without a rule, one is drawn. A case that has no such result is unchanged.
Result<Trial> generate_near_ties(const Series& series, uint64_t index,
                                 std::optional<oracle::RoundingRule> rule);

}  // namespace litecheck::cases
