#include "cases/shrink/evidence.h"

#include <ranges>

namespace litecheck::cases {

void Evidence::add(const Evidence& other) {
  failing.append_range(other.failing);
  passing_knobs.append_range(other.passing_knobs);
  passing_values.append_range(other.passing_values);
}

CampaignCases CampaignCases::passing_alone(std::span<const Spec> passes) {
  CampaignCases cases;
  cases.passing.reserve(passes.size());
  for (const Spec& spec : passes) cases.passing.push_back(&spec);
  return cases;
}

CampaignCases CampaignCases::meeting(const Conditions& conditions) const {
  const auto those =
      std::views::filter([&](const Spec* spec) { return all_hold(conditions, *spec); });
  return {{std::from_range, failing | those}, {std::from_range, passing | those}};
}

Counts count_meeting(const Conditions& conditions, const CampaignCases& campaign) {
  Counts counts;
  for (const Spec* spec : campaign.failing) counts.failing += all_hold(conditions, *spec);
  for (const Spec* spec : campaign.passing) counts.passing += all_hold(conditions, *spec);
  return counts;
}

}  // namespace litecheck::cases
