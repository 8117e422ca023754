#include "cases/shrink/causes.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "cases/shrink/experiments.h"
#include "cases/shrink/forms.h"
#include "cases/shrink/merging.h"
#include "cases/shrink/precedents.h"
#include "cases/shrink/splitting.h"

namespace litecheck::cases {
namespace {

// Failures that are left after this many are given to the nearest cause.
constexpr int kMaxShrinks = 24;
constexpr int kMaxWidenings = 40;
constexpr int kMaxSplits = 3;

bool is_simplest(const Spec& spec) {
  return std::ranges::none_of(spec.entries(), [](const Spec::Entry& entry) {
    return entry.parameter->is_knob() && entry.value != entry.parameter->simplest;
  });
}

// Shrinks the failure and explains the result. Returns whether it failed again.
bool add_hypothesis(size_t failure, Hypotheses& known) {
  DescribedTrial original(known.sample.recreate(failure));
  const VariantResult result = known.run_if_unexplained(original);
  if (!is_failure(result, false)) return false;
  // A gross failure must stay gross, or it could slide into a rounding fault that is everywhere.
  const bool is_gross = result == VariantResult::kFailsGrossly;
  Hypothesis hypothesis{shrink_knobs(std::move(original),
                                     [&](const DescribedTrial& variant) {
                                       return is_failure(known.run_if_unexplained(variant),
                                                         is_gross);
                                     }),
                        is_gross};
  hypothesis.evidence.failing.push_back(hypothesis.smallest.spec);
  // A short run of failures can be chance. Then the shrinker has met a variant that passes.
  if (!known.sample.nothing_passed || !is_simplest(hypothesis.smallest.spec)) {
    vary_values(hypothesis, known);
    vary_knobs(hypothesis, known);
  }
  // Without its experiments it would seem to need nothing, and take in all the others.
  if (!known.sample.can_run() && !known.all.empty() && hypothesis.evidence.passing_knobs.empty())
    return false;
  hypothesis.explanation = known.explain(hypothesis.evidence, hypothesis.is_gross);
  vary_towards_passes(hypothesis, known);
  vary_sizes_together(hypothesis, known);
  known.all.push_back(std::move(hypothesis));
  merge_hypotheses(known, /*all_are_covered=*/false);
  return true;
}

// Widens the hypothesis that comes nearest, unless the failure lacks something that each one needs.
void widen_nearest_to_cover(const Spec& spec, Hypotheses& known) {
  if (known.all.empty()) return;
  const auto distance = [&](const Hypothesis& hypothesis) {
    const Conditions& conditions = hypothesis.explanation.conditions;
    const auto is_lacking = [&](const Condition& one) {
      return is_requirement(one) && spec.get(*one.parameter) == one.parameter->simplest;
    };
    return std::pair(
        std::ranges::any_of(conditions, is_lacking),
        std::ranges::count_if(conditions, [&](const Condition& one) { return !one.holds(spec); }));
  };
  Hypothesis& nearest = *std::ranges::min_element(known.all, {}, distance);
  if (distance(nearest).first) return;
  const auto covered_passes = [&] {
    return std::ranges::count_if(known.sample.passes,
                                 [&](const Spec& one) { return nearest.covers(one); });
  };
  const ptrdiff_t before = covered_passes();
  const Explanation narrow = nearest.explanation;
  nearest.evidence.failing.push_back(spec);
  known.refit(nearest);
  // Conditions that take in far more that passes would hide other faults, once they are in a file.
  if (covered_passes() <= 3 * before + std::ssize(known.sample.passes) / 10) return;
  nearest.evidence.failing.pop_back();
  nearest.explanation = narrow;
}

// Gives each failure to the hypothesis that fits it best, or else to `unexplained`.
std::vector<TestedHypothesis> share_out(const Hypotheses& known, std::vector<size_t>& unexplained) {
  std::vector<TestedHypothesis> shares;
  shares.reserve(known.all.size());
  for (const Hypothesis& hypothesis : known.all) shares.push_back({hypothesis});
  for (size_t i = 0; i < known.sample.failures.size(); ++i) {
    const FailingSpec& failure = known.sample.failures[i];
    const auto best = std::ranges::max_element(shares, {}, [&](const TestedHypothesis& one) {
      return std::tuple(one.hypothesis.covers(failure.spec),
                        one.hypothesis.is_gross == failure.is_gross, one.conditions().size());
    });
    const bool is_covered = best != shares.end() && best->hypothesis.covers(failure.spec);
    (is_covered ? best->members : unexplained).push_back(i);
  }
  std::erase_if(shares, [](const TestedHypothesis& one) { return one.members.empty(); });
  for (TestedHypothesis& one : shares) one.kin = one.members.front();
  return shares;
}

using Forms = std::vector<const TestedHypothesis*>;

std::vector<const Hypothesis*> all_but(const Forms& own, const std::vector<TestedHypothesis>& all) {
  std::vector<const Hypothesis*> others;
  for (const TestedHypothesis& one : all) {
    if (!std::ranges::contains(own, &one)) others.push_back(&one.hypothesis);
  }
  return others;
}

std::vector<Forms> grouped_by_fault(const std::vector<TestedHypothesis>& all,
                                    const FailureSample& sample) {
  std::vector<Forms> groups;
  for (const TestedHypothesis& next : all) {
    const auto group = std::ranges::find_if(groups, [&](const Forms& forms) {
      return sample.series && std::ranges::any_of(forms, [&](const TestedHypothesis* form) {
               return are_forms_of_one_fault(*form, next, sample);
             });
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&next);
  }
  return groups;
}

Cause cause_of(const Forms& forms, const std::vector<TestedHypothesis>& all,
               const FailureSample& sample) {
  TestedHypothesis joint = joined_forms(forms);
  Hypothesis& hypothesis = joint.hypothesis;
  const Conditions of_smallest = joint.conditions();
  std::vector<Conditions> alternatives;
  if (forms.size() > 1) {
    confirm_conditions(joint, all_but(forms, all), sample);
    alternatives = alternatives_of(forms, joint, sample);
  }
  const auto still_fails = [&](const DescribedTrial& variant) {
    return hypothesis.covers(variant.spec) && all_hold(of_smallest, variant.spec) &&
           is_failure(sample.run(variant.trial), hypothesis.is_gross);
  };
  Cause cause{.conditions = joint.conditions(),
              .alternatives = std::move(alternatives),
              .is_thin = joint.is_thin,
              .fresh_failures = std::move(joint.fresh_failing),
              .smallest = shrink_values(hypothesis.smallest, still_fails).trial,
              .members = std::move(joint.members)};
  if (!cause.is_thin && !cause.conditions.empty())
    cause.precedent = {cause.conditions, cause.alternatives, failure_rate_of(cause, sample),
                       hypothesis.is_gross};
  return cause;
}

// Failures that depend on stale memory may never come again, but where they come still tells.
void explain_by_frequency(Cause& rest, const std::vector<TestedHypothesis>& all,
                          const FailureSample& sample) {
  TestedHypothesis tested{
      {DescribedTrial(sample.recreate(rest.members.front())), /*is_gross=*/false}, rest.members};
  confirm_conditions(tested, all_but({}, all), sample);
  rest.conditions = tested.conditions();
  rest.is_thin = tested.is_thin;
}

void confirm_and_split(std::vector<TestedHypothesis>& all, const FailureSample& sample) {
  int splits = 0;
  for (size_t i = 0; i < all.size();) {
    confirm_conditions(all[i], all_but({&all[i]}, all), sample);
    std::optional parts = splits < kMaxSplits ? split(all[i], sample) : std::nullopt;
    if (!parts) {
      ++i;
      continue;
    }
    ++splits;
    all[i] = std::move(parts->front());
    all.push_back(std::move(parts->back()));
  }
}

std::vector<Cause> to_causes(const Hypotheses& known) {
  Cause unexplained;
  std::vector<TestedHypothesis> all = share_out(known, unexplained.members);
  if (known.sample.series) confirm_and_split(all, known.sample);
  std::vector<Cause> causes;
  for (const Forms& forms : grouped_by_fault(all, known.sample))
    causes.push_back(cause_of(forms, all, known.sample));
  if (unexplained.members.empty()) return causes;
  if (known.sample.series) explain_by_frequency(unexplained, all, known.sample);
  causes.push_back(std::move(unexplained));
  return causes;
}

}  // namespace

std::vector<Cause> find_causes(const FailureSample& sample) {
  if (std::vector<Cause> causes = causes_by_precedent(sample); !causes.empty()) return causes;
  // Gross failures first: a subtle one may be a gross fault that happened to land close.
  std::vector<size_t> order(sample.failures.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::sort(order, {},
                    [&](size_t i) { return std::pair(!sample.failures[i].is_gross, i); });
  Hypotheses known{sample};
  int shrinks = 0;
  for (const size_t failure : order) {
    const Spec& spec = sample.failures[failure].spec;
    // One failure may take several rounds, each of which widens a hypothesis's conditions.
    for (int round = 0; round < 3 && !known.covers(spec) && shrinks < kMaxShrinks; ++round) {
      ++shrinks;
      if (!add_hypothesis(failure, known)) break;
    }
  }

  for (int pass = 0; pass < 2; ++pass) {
    merge_hypotheses(known, /*all_are_covered=*/true);
    int attempts = 0;
    for (const size_t failure : order) {
      const Spec& spec = sample.failures[failure].spec;
      if (!known.covers(spec) && attempts++ < kMaxWidenings) widen_nearest_to_cover(spec, known);
    }
    // Latest first: those were shrunk while kept away from the earlier ones.
    for (size_t i = known.all.size(); i-- > 0;) {
      if (!known.refit(known.all[i]))
        known.all.erase(known.all.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  return to_causes(known);
}

}  // namespace litecheck::cases
