#pragma once

#include <set>
#include <string_view>

#include "cases/shrink/evidence.h"

namespace litecheck::cases {

// Whether it makes an option, a size or a zero point leave its simplest value. Scales and values
// are left out, because one fault has many smallest forms in those.
bool is_requirement(const Condition& condition);

struct Explanation {
  // Each holds for every failing case of the evidence, and not for some passing variant.
  Conditions conditions;
  // The families of the conditions that are requirements.
  std::set<std::string_view> requirements;
  // The passing knob variants that meet the conditions all the same.
  size_t unexplained = 0;
};

// From cases that fail and cases that pass, to the conditions that a failure needs.
// `evidence.failing` must not be empty.
Explanation explain(const Evidence& evidence, const CampaignCases& campaign);

}  // namespace litecheck::cases
