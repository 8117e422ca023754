#include "cases/shrink/merging.h"

#include <algorithm>

#include "cases/shrink/experiments.h"

namespace litecheck::cases {
namespace {

// Whether `joint` takes in many passing cases, and few failing ones, that no hypothesis covers now.
bool is_too_general(const Conditions& joint, const Hypotheses& known) {
  Counts covered;
  Counts gained;
  const auto counts_for = [&](const Spec& spec) -> Counts& {
    return known.covers(spec) ? covered : gained;
  };
  for (const FailingSpec& failure : known.sample.failures) {
    if (all_hold(joint, failure.spec)) ++counts_for(failure.spec).failing;
  }
  for (const Spec& spec : known.sample.passes) {
    if (all_hold(joint, spec)) ++counts_for(spec).passing;
  }
  return gained.total() > covered.total() / 6 && gained.total() * covered.failure_rate() >= 5 &&
         gained.failure_rate() < covered.failure_rate() / 3;
}

// Whether nearly all cases of `inner` fail, and few of the other cases of `outer`.
bool stands_out(const Hypothesis& inner, const Hypothesis& outer, const Hypotheses& known) {
  Counts within;
  Counts around;
  const auto add = [&](const Spec& spec, Counts one) {
    Counts& counts = inner.covers(spec) ? within : around;
    if (inner.covers(spec) || outer.covers(spec)) counts = counts + one;
  };
  for (const FailingSpec& failure : known.sample.failures) add(failure.spec, {.failing = 1});
  for (const Spec& spec : known.sample.passes) add(spec, {.passing = 1});
  return !inner.explanation.requirements.empty() && within.failure_rate() >= 0.6 &&
         around.total() >= 30 && 4 * around.failure_rate() < within.failure_rate();
}

// Whether many failures of the one are gross, and next to none of the other's beyond those.
bool is_grosser_than(const Hypothesis& gross, const Hypothesis& subtle, const Hypotheses& known) {
  ErrorForms within;
  ErrorForms around;
  for (const FailingSpec& failure : known.sample.failures) {
    if (gross.covers(failure.spec)) {
      within.add(failure);
    } else if (subtle.covers(failure.spec)) {
      around.add(failure);
    }
  }
  return gross.is_gross && !subtle.is_gross && around.are_subtle() &&
         4 * within.gross >= within.all;
}

bool are_one_cause(const Hypothesis& first, const Hypothesis& second, const Explanation& joint,
                   bool all_are_covered, const Hypotheses& known) {
  const Explanation& a = first.explanation;
  const Explanation& b = second.explanation;
  // A fault that conditions cannot pin down must not swallow one that they can.
  if (a.requirements != b.requirements &&
      ((b.requirements.empty() && stands_out(first, second, known)) ||
       (a.requirements.empty() && stands_out(second, first, known))))
    return false;
  if (is_grosser_than(first, second, known) || is_grosser_than(second, first, known)) return false;
  // Rounding goes wrong wherever the values happen to ask for it.
  if (first.is_rounding_fault() && second.is_rounding_fault()) return true;
  if (a.requirements == b.requirements)
    return !a.requirements.empty() || !is_too_general(joint.conditions, known);
  // One needs less than the other, and their failures lie together, which is only clear once all
  // are covered. A subtle fault that needs less than a gross one is no form of it.
  const auto lies_within = [](const Hypothesis& inner, const Hypothesis& outer) {
    return std::ranges::includes(inner.explanation.requirements, outer.explanation.requirements) &&
           (outer.is_gross || !inner.is_gross);
  };
  if (all_are_covered && (lies_within(first, second) || lies_within(second, first)) &&
      !is_too_general(joint.conditions, known)) {
    // Where values play no part, a case that meets what both need and still passes parts them.
    const auto is_certain = [](const Hypothesis& one) {
      return one.is_gross && one.evidence.passing_values.size() < 8;
    };
    const bool both_need_something = !a.requirements.empty() && !b.requirements.empty();
    if (!is_certain(first) || !is_certain(second) || !both_need_something ||
        !has_counterexample(joint.conditions, first, second, known))
      return true;
  }
  // One set of conditions tells their failing variants from their passing ones as well as two
  // did.
  return first.is_gross == second.is_gross && !joint.requirements.empty() &&
         joint.unexplained <= a.unexplained + b.unexplained &&
         !has_counterexample(joint.conditions, first, second, known);
}

bool try_merge(Hypothesis& first, Hypothesis& second, bool all_are_covered,
               const Hypotheses& known) {
  Evidence evidence = first.evidence;
  evidence.add(second.evidence);
  const size_t variants = evidence.failing.size();
  known.add_members(evidence, {&first, &second});
  const bool is_gross = first.is_gross || second.is_gross;
  Explanation joint = known.explain(evidence, is_gross, {&first, &second});
  if (!are_one_cause(first, second, joint, all_are_covered, known)) return false;

  evidence.failing.erase(evidence.failing.begin() + static_cast<ptrdiff_t>(variants),
                         evidence.failing.end());
  if (input_values(second.smallest.trial.graph) < input_values(first.smallest.trial.graph)) {
    first.smallest = std::move(second.smallest);
  }
  first.is_gross = is_gross;
  first.evidence = std::move(evidence);
  first.explanation = std::move(joint);
  return true;
}

}  // namespace

void merge_hypotheses(Hypotheses& known, bool all_are_covered) {
  for (size_t later = 1; later < known.all.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      if (!try_merge(known.all[earlier], known.all[later], all_are_covered, known)) continue;
      known.all.erase(known.all.begin() + static_cast<ptrdiff_t>(later));
      return merge_hypotheses(known, all_are_covered);
    }
  }
}

}  // namespace litecheck::cases
