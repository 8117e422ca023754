#include "cases/evidence.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace litecheck::cases {
namespace {

using Kind = Parameter::Kind;
using enum Condition::Relation;

// A vocabulary of conditions on one parameter, fitted to the range of its failing values. Bounds
// are rounded outward, so that they also hold for the failures of another seed. Plainest first.
Conditions vocabulary(const Parameter& parameter, double low, double high) {
  Conditions all;
  const auto add = [&](Condition::Relation relation, double value, int32_t modulus = 0) {
    all.push_back({&parameter, relation, value, modulus});
  };
  const auto power_above = [](double value) { return std::ldexp(2, std::ilogb(value)); };
  switch (parameter.kind) {
    case Kind::kChoice:
      add(kEqual, low);
      for (size_t label = 0; label < parameter.labels.size(); ++label) {
        add(kNotEqual, static_cast<double>(label));
      }
      break;
    case Kind::kCount:
      add(kGreater, low - 1);
      add(kEqual, low);
      if (high > 0) add(kLess, high < 4 ? high + 1 : power_above(high));
      for (const int32_t modulus : {2, 4, 8, 16, 32}) {
        add(kEqual, 0, modulus);
        add(kNotEqual, 0, modulus);
      }
      break;
    case Kind::kZeroPoint:
      add(kNotEqual, 0);
      add(kGreater, 0);
      add(kLess, 0);
      add(kEqual, low);
      add(kGreater, low - 1);
      add(kLess, high + 1);
      break;
    case Kind::kReal:
      if (parameter.use != Use::kData) {
        add(kNotEqual, 1);
        add(kEqual, 1);
      }
      add(kGreater, 1);
      add(kLess, 1);
      if (std::isnormal(low)) add(kAtLeast, power_above(low) / 4);
      if (std::isnormal(high)) add(kLess, power_above(high));
      break;
  }
  return all;
}

Conditions true_of_all(const std::vector<Spec>& failing) {
  Conditions conditions;
  std::vector<double> values(failing.size());
  for (const auto& [parameter, ignored] : failing.front().entries()) {
    if (parameter->use == Use::kHiddenKnob) continue;
    std::ranges::transform(failing, values.begin(),
                           [&](const Spec& spec) { return spec.get(*parameter); });
    const auto [low, high] = std::ranges::minmax(values);
    for (const Condition& condition : vocabulary(*parameter, low, high)) {
      if (std::ranges::all_of(values, [&](double value) { return condition.holds_for(value); })) {
        conditions.push_back(condition);
      }
    }
  }
  return conditions;
}

Counts count_meeting(const Conditions& conditions, const Background& background) {
  Counts counts;
  for (const Spec* spec : background.failing) counts.failing += all_hold(conditions, *spec);
  for (const Spec& spec : background.passing) counts.passing += all_hold(conditions, spec);
  return counts;
}

// The share of the failures that stay, less the share of the passes that stay.
double separation(Counts before, Counts after) {
  return after.failing / std::max(before.failing, 1.0) -
         after.passing / std::max(before.passing, 1.0);
}

// What a condition must gain to be chosen over a plain lower bound.
double handicap(const Condition& condition) { return condition.modulus != 0 ? 0.05 : 0; }

size_t count_admitted(const Conditions& conditions, const std::vector<Spec>& specs) {
  return static_cast<size_t>(
      std::ranges::count_if(specs, [&](const Spec& spec) { return all_hold(conditions, spec); }));
}

// Few conditions that together shut out every passing knob variant that any can. Names that users
// know come before derived ones.
Conditions cover(const Conditions& candidates, const Evidence& evidence,
                 const Background& background) {
  const std::vector<Spec>& passing = evidence.passing_knobs;
  const Counts all = count_meeting({}, background);
  std::multimap<double, Condition, std::greater<>> ranked;
  for (const Condition& candidate : candidates) {
    if (candidate.parameter->use == Use::kData) continue;
    const double score =
        separation(all, count_meeting({candidate}, background)) - handicap(candidate);
    ranked.emplace(score - (candidate.parameter->use == Use::kDerived ? 2 : 0), candidate);
  }

  Conditions chosen;
  size_t admitted = passing.size();
  for (const auto& [score, candidate] : ranked) {
    chosen.push_back(candidate);
    if (std::exchange(admitted, count_admitted(chosen, passing)) == admitted) chosen.pop_back();
  }
  for (size_t i = chosen.size(); i-- > 0;) {
    // An option stays even where a derived condition implies it: it is what users look for.
    if (chosen[i].parameter->kind == Kind::kChoice && chosen[i].parameter->use == Use::kKnob)
      continue;
    Conditions fewer = chosen;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
    if (count_admitted(fewer, passing) == admitted) chosen = std::move(fewer);
  }
  return chosen;
}

// The candidate that best cuts a large, nearly clean part out of the cases that meet `chosen`.
const Condition* sharpest(const Conditions& candidates, Conditions chosen,
                          const Background& background) {
  const Counts before = count_meeting(chosen, background);
  const Condition* best = nullptr;
  double best_score = 0.2;
  for (const Condition& candidate : candidates) {
    chosen.push_back(candidate);
    const Counts kept = count_meeting(chosen, background);
    chosen.pop_back();
    const Counts cut = before - kept;
    // Values are varied with the knobs held still, which is firm evidence. So for them a part will
    // do that is only cleaner, as it is when a second fault fills it.
    const double contrast = candidate.parameter->use == Use::kData ? 1.3 : 4;
    const bool is_clear = cut.total() * before.failure_rate() >= 8 &&
                          cut.failure_rate() * contrast <= kept.failure_rate();
    const double score = separation(before, kept) - handicap(candidate);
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
void drop_if(Conditions& conditions, const Background& background, Test is_useless) {
  for (size_t i = conditions.size(); i-- > 0;) {
    Conditions others = conditions;
    others.erase(others.begin() + static_cast<ptrdiff_t>(i));
    const Counts kept = count_meeting(conditions, background);
    if (is_useless(conditions[i], kept, count_meeting(others, background) - kept)) {
      conditions = std::move(others);
    }
  }
}

// A smallest case often stops failing when a scale changes, only because its few values move.
bool is_chance_scale(const Condition& condition, Counts kept, Counts cut) {
  return condition.parameter->kind == Kind::kReal && cut.failing >= 5 &&
         cut.failure_rate() >= kept.failure_rate() / 2;
}

// A bound that hardly any case breaks only makes the conditions brittle.
bool is_idle_bound(const Condition& condition, Counts kept, Counts cut) {
  return !is_need(condition) && kept.total() >= 50 && cut.total() <= 0.03 * kept.total();
}

}  // namespace

bool is_need(const Condition& condition) {
  const Parameter& parameter = *condition.parameter;
  return parameter.kind != Kind::kReal && !condition.holds_for(parameter.simplest);
}

void Evidence::add(const Evidence& other) {
  std::ranges::copy(other.failing, std::back_inserter(failing));
  std::ranges::copy(other.passing_knobs, std::back_inserter(passing_knobs));
  std::ranges::copy(other.passing_values, std::back_inserter(passing_values));
}

Explanation explain(const Evidence& evidence, const Background& background) {
  const Conditions hull = true_of_all(evidence.failing);
  Conditions confirmed = hull;
  std::erase_if(confirmed, [&](const Condition& condition) {
    const auto holds = [&](const Spec& spec) { return condition.holds(spec); };
    return std::ranges::all_of(evidence.passing_knobs, holds) &&
           std::ranges::all_of(evidence.passing_values, holds);
  });

  Explanation explanation{.conditions = cover(confirmed, evidence, background), .needs = {}};
  Conditions& conditions = explanation.conditions;
  explanation.unexplained = count_admitted(conditions, evidence.passing_knobs);

  for (const Condition& condition : conditions) {
    if (is_need(condition)) explanation.needs.insert(condition.parameter->family);
  }
  drop_if(conditions, background, is_chance_scale);
  while (const Condition* extra = sharpest(confirmed, conditions, background)) {
    conditions.push_back(*extra);
  }
  drop_if(conditions, background, is_idle_bound);
  std::ranges::sort(conditions, {},
                    [&](const Condition& condition) { return std::ranges::find(hull, condition); });
  return explanation;
}

}  // namespace litecheck::cases
