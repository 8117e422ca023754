#include "cases/shrink/causes.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "cases/shrink/experiments.h"
#include "cases/shrink/merging.h"

namespace litecheck::cases {
namespace {

// Failures that are left after this many are given to the nearest cause.
constexpr int kMaxShrinks = 24;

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
  hypothesis.explanation = known.explain(hypothesis.evidence, hypothesis.is_gross);
  vary_sizes_together(hypothesis, known);
  known.all.push_back(std::move(hypothesis));
  merge_hypotheses(known, /*all_are_covered=*/false);
  return true;
}

// Widens the hypothesis that comes nearest, unless the failure lacks something that each one needs.
void widen_nearest_to_cover(const Spec& spec, Hypotheses& known) {
  if (known.all.empty() || known.covers(spec)) return;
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
  nearest.evidence.failing.push_back(spec);
  known.refit(nearest);
}

// Gives each failure to the hypothesis that fits it best.
std::vector<Cause> to_causes(Hypotheses& known) {
  // The last is for failures that no hypothesis covers.
  std::vector<Cause> causes(known.all.size() + 1);
  for (size_t i = 0; i < known.sample.failures.size(); ++i) {
    const FailingSpec& failure = known.sample.failures[i];
    const auto best = std::ranges::max_element(known.all, {}, [&](const Hypothesis& hypothesis) {
      return std::tuple(hypothesis.covers(failure.spec), hypothesis.is_gross == failure.is_gross,
                        hypothesis.explanation.conditions.size());
    });
    const bool is_covered = best != known.all.end() && best->covers(failure.spec);
    causes[is_covered ? static_cast<size_t>(best - known.all.begin()) : known.all.size()]
        .members.push_back(i);
  }
  for (size_t i = 0; i < known.all.size(); ++i) {
    if (causes[i].members.empty()) continue;
    Hypothesis& hypothesis = known.all[i];
    const auto still_fails = [&](const DescribedTrial& variant) {
      return hypothesis.covers(variant.spec) &&
             is_failure(known.sample.run(variant.trial), hypothesis.is_gross);
    };
    causes[i].smallest = shrink_values(std::move(hypothesis.smallest), still_fails).trial;
    causes[i].conditions = hypothesis.explanation.conditions;
  }
  std::erase_if(causes, [](const Cause& cause) { return cause.members.empty(); });
  return causes;
}

}  // namespace

std::vector<Cause> find_causes(const FailureSample& sample) {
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
    for (const size_t failure : order) widen_nearest_to_cover(sample.failures[failure].spec, known);
    // Latest first: those were shrunk while kept away from the earlier ones.
    for (size_t i = known.all.size(); i-- > 0;) {
      if (!known.refit(known.all[i]))
        known.all.erase(known.all.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  return to_causes(known);
}

}  // namespace litecheck::cases
