#include "cases/shrink/explanation.h"

#include <algorithm>
#include <map>
#include <utility>

#include "cases/shrink/candidate_conditions.h"

namespace litecheck::cases {
namespace {

// The share of the failures that stay, less the share of the passes that stay.
double separation(Counts before, Counts after) {
  return after.failing / std::max(before.failing, 1.0) -
         after.passing / std::max(before.passing, 1.0);
}

// What a condition must gain to be chosen over a plain lower bound.
double complexity_penalty(const Condition& condition) { return condition.modulus != 0 ? 0.05 : 0; }

size_t count_holding(const Conditions& conditions, const std::vector<Spec>& specs) {
  return static_cast<size_t>(
      std::ranges::count_if(specs, [&](const Spec& spec) { return all_hold(conditions, spec); }));
}

// Few conditions that together shut out every passing knob variant that any can. Names that users
// know come before derived ones.
Conditions separating_conditions(const Conditions& candidates, const Evidence& evidence,
                                 const CampaignCases& campaign) {
  const std::vector<Spec>& passing = evidence.passing_knobs;
  const Counts all = count_meeting({}, campaign);
  std::multimap<double, Condition, std::greater<>> ranked;
  for (const Condition& candidate : candidates) {
    if (candidate.parameter->use == Use::kData) continue;
    const double score =
        separation(all, count_meeting({candidate}, campaign)) - complexity_penalty(candidate);
    ranked.emplace(score - (candidate.parameter->use == Use::kDerived ? 2 : 0), candidate);
  }

  Conditions chosen;
  size_t admitted = passing.size();
  for (const auto& [score, candidate] : ranked) {
    chosen.push_back(candidate);
    if (std::exchange(admitted, count_holding(chosen, passing)) == admitted) chosen.pop_back();
  }
  for (size_t i = chosen.size(); i-- > 0;) {
    // An option stays even where a derived condition implies it: it is what users look for.
    if (chosen[i].parameter->kind == Parameter::Kind::kChoice &&
        chosen[i].parameter->use == Use::kKnob)
      continue;
    Conditions fewer = chosen;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
    if (count_holding(fewer, passing) == admitted) chosen = std::move(fewer);
  }
  return chosen;
}

// The candidate that best cuts a large, nearly clean part out of the cases that meet `chosen`.
const Condition* best_extra_condition(const Conditions& candidates, Conditions chosen,
                                      const CampaignCases& campaign) {
  const Counts before = count_meeting(chosen, campaign);
  const Condition* best = nullptr;
  double best_score = 0.2;
  for (const Condition& candidate : candidates) {
    chosen.push_back(candidate);
    const Counts kept = count_meeting(chosen, campaign);
    chosen.pop_back();
    const Counts cut = before - kept;
    // Values are varied with the knobs held still, which is firm evidence. So for them a part will
    // do that is only cleaner, as it is when a second fault fills it.
    const double contrast = candidate.parameter->use == Use::kData ? 1.3 : 4;
    const bool is_clear = cut.total() * before.failure_rate() >= 8 &&
                          cut.failure_rate() * contrast <= kept.failure_rate();
    const double score = separation(before, kept) - complexity_penalty(candidate);
    if (is_clear && score > best_score) {
      best = &candidate;
      best_score = score;
    }
  }
  return best;
}

// Drops each condition for which `is_useless(condition, kept, cut)` holds. Of the cases that meet
// the other conditions, `kept` counts those that meet this one too and `cut` the rest.
template <typename Test>
void drop_if(Conditions& conditions, const CampaignCases& campaign, Test is_useless) {
  for (size_t i = conditions.size(); i-- > 0;) {
    Conditions others = conditions;
    others.erase(others.begin() + static_cast<ptrdiff_t>(i));
    const Counts kept = count_meeting(conditions, campaign);
    if (is_useless(conditions[i], kept, count_meeting(others, campaign) - kept)) {
      conditions = std::move(others);
    }
  }
}

// A smallest case often stops failing when a scale changes, only because its few values move.
bool is_coincidental_scale(const Condition& condition, Counts kept, Counts cut) {
  return condition.parameter->kind == Parameter::Kind::kReal && cut.failing >= 5 &&
         cut.failure_rate() >= kept.failure_rate() / 2;
}

// A bound that hardly any case breaks only makes the conditions brittle.
bool is_redundant_bound(const Condition& condition, Counts kept, Counts cut) {
  return !is_requirement(condition) && kept.total() >= 50 && cut.total() <= 0.03 * kept.total();
}

}  // namespace

bool is_requirement(const Condition& condition) {
  const Parameter& parameter = *condition.parameter;
  return parameter.kind != Parameter::Kind::kReal && !condition.holds_for(parameter.simplest);
}

Explanation explain(const Evidence& evidence, const CampaignCases& campaign) {
  const Conditions candidates = conditions_true_of_all(evidence.failing);
  Conditions confirmed = candidates;
  std::erase_if(confirmed, [&](const Condition& condition) {
    const auto holds = [&](const Spec& spec) { return condition.holds(spec); };
    return std::ranges::all_of(evidence.passing_knobs, holds) &&
           std::ranges::all_of(evidence.passing_values, holds);
  });

  Explanation explanation{.conditions = separating_conditions(confirmed, evidence, campaign),
                          .requirements = {}};
  Conditions& conditions = explanation.conditions;
  explanation.unexplained = count_holding(conditions, evidence.passing_knobs);

  for (const Condition& condition : conditions) {
    if (is_requirement(condition)) explanation.requirements.insert(condition.parameter->family);
  }
  drop_if(conditions, campaign, is_coincidental_scale);
  while (const Condition* extra = best_extra_condition(confirmed, conditions, campaign)) {
    conditions.push_back(*extra);
  }
  drop_if(conditions, campaign, is_redundant_bound);
  std::ranges::sort(conditions, {}, [&](const Condition& condition) {
    return std::ranges::find(candidates, condition);
  });
  return explanation;
}

}  // namespace litecheck::cases
