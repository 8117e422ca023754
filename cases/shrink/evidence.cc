#include "cases/shrink/evidence.h"

namespace litecheck::cases {

void Evidence::add(const Evidence& other) {
  failing.append_range(other.failing);
  passing_knobs.append_range(other.passing_knobs);
  passing_values.append_range(other.passing_values);
}

Counts count_meeting(const Conditions& conditions, const CampaignCases& campaign) {
  Counts counts;
  for (const Spec* spec : campaign.failing) counts.failing += all_hold(conditions, *spec);
  for (const Spec& spec : campaign.passing) counts.passing += all_hold(conditions, spec);
  return counts;
}

}  // namespace litecheck::cases
