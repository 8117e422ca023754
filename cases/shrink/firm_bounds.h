#pragma once

#include <optional>

#include "cases/shrink/evidence.h"

// Bounds that also hold for the failures of another seed.
namespace litecheck::cases {

enum class End : uint8_t { kLower, kUpper };

// Which end of a range the condition sets, unless it is no bound or only asks for a sign.
std::optional<End> end_of(const Condition& condition);

// Where failures stop abruptly among the drawn cases, the bound lies right there. Where they thin
// out, it lies well past the last one, and there may be none.
std::optional<Condition> firm_bound(const Parameter& parameter, End end,
                                    const std::vector<Spec>& failing, const CampaignCases& drawn);

}  // namespace litecheck::cases
