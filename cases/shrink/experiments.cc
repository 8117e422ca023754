#include "cases/shrink/experiments.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <ranges>

namespace litecheck::cases {
namespace {

// Sets of values that must all pass before a knob's variant counts as passing.
constexpr int kDrawsForEachKnob = 12;
constexpr int kDrawsOfValues = 40;
constexpr int kWalks = 4;
constexpr int kSizeSteps = 1000;
constexpr size_t kEnoughSizeFailures = 60;

// Simpler values first, as those most often pass, which costs no restart of the target.
std::vector<double> nearby_values(const Parameter& knob, double value) {
  std::vector<double> values{knob.simplest};
  switch (knob.kind) {
    case Parameter::Kind::kChoice:
      values.resize(knob.labels.size());
      std::iota(values.begin(), values.end(), 0.0);
      break;
    case Parameter::Kind::kCount:
      values.insert(values.end(), {std::max(value - 1, knob.simplest), value + 1, 2 * value + 2});
      // A fault in a tail passes only on whole vectors, and one in a path for few channels on many.
      if (knob.fills_lanes) values.push_back(64);
      break;
    case Parameter::Kind::kZeroPoint:
      values.insert(values.end(), {value + 1, value - 1, 100.0, -100.0});
      break;
    case Parameter::Kind::kReal:
      values.insert(values.end(), {value / 2, value * 2, value * 0.3});
      break;
  }
  std::vector<double> distinct;
  for (const double other : values) {
    if (other != value && std::ranges::count(distinct, other) == 0) distinct.push_back(other);
  }
  return distinct;
}

// Changes only sizes that `smallest` has turned up, as any other could bring in another fault.
Spec with_other_sizes(Spec spec, const Spec& smallest, Random& random) {
  for (const auto& [knob, value] : smallest.entries()) {
    const bool is_turned_size =
        knob->is_knob() && knob->kind == Parameter::Kind::kCount && value != knob->simplest;
    if (!is_turned_size || random.below(2) == 0) continue;
    const double change = static_cast<double>(random.below(7)) - 2;
    spec.set(*knob, std::max(spec.get(*knob) + change, knob->simplest + 1));
  }
  return spec;
}

// Gives the smallest case one knob of `pass` after another, until it no longer fails. Sizes stay.
void walk_towards(const Spec& pass, Hypothesis& hypothesis, const Hypotheses& known) {
  Spec knobs = hypothesis.smallest.spec;
  for (const auto& [knob, value] : pass.entries()) {
    if (!knob->is_knob() || knob->kind == Parameter::Kind::kCount || knobs.get(*knob) == value)
      continue;
    knobs.set(*knob, value);
    std::optional<Spec> passing;
    const auto fails = [&](const DescribedTrial& variant) {
      const VariantResult result = known.run_if_unexplained(variant);
      if (result == VariantResult::kPasses) passing = variant.spec;
      return is_failure(result, /*must_be_gross=*/false);
    };
    if (!find_variant(knobs, hypothesis.smallest.trial.graph, kDrawsForEachKnob, fails) && passing)
      return hypothesis.evidence.passing_knobs.push_back(*passing);
  }
}

}  // namespace

void vary_values(Hypothesis& hypothesis, const Hypotheses& known) {
  find_variant(hypothesis.smallest.spec, hypothesis.smallest.trial.graph, kDrawsOfValues,
               [&](const DescribedTrial& variant) {
                 const VariantResult result = known.run_if_unexplained(variant);
                 if (result == VariantResult::kFailsGrossly) hypothesis.is_gross = true;
                 if (result == VariantResult::kPasses) {
                   hypothesis.evidence.passing_values.push_back(variant.spec);
                 } else if (is_failure(result, hypothesis.is_gross)) {
                   hypothesis.evidence.failing.push_back(variant.spec);
                 }
                 // Where values have not mattered so far, more of them would only cost time.
                 return hypothesis.evidence.passing_values.empty() &&
                        hypothesis.evidence.failing.size() > 8;
               });
}

void vary_knobs(Hypothesis& hypothesis, const Hypotheses& known) {
  const Spec& spec = hypothesis.smallest.spec;
  for (const auto& [knob, value] : spec.entries()) {
    if (!knob->is_knob()) continue;
    for (const double other : nearby_values(*knob, value)) {
      Spec knobs = spec;
      knobs.set(*knob, other);
      std::optional<Spec> passing;
      const std::optional<DescribedTrial> failing =
          find_variant(knobs, hypothesis.smallest.trial.graph, kDrawsForEachKnob,
                       [&](const DescribedTrial& variant) {
                         if (variant.spec.get(*knob) == value)
                           return false;  // The layout undid the change.
                         const VariantResult result = known.run_if_unexplained(variant);
                         // A clamp or a scale that is added can mask a gross error without curing
                         // it.
                         const bool is_addition = value == knob->simplest;
                         if (is_failure(result, hypothesis.is_gross && !is_addition)) return true;
                         if (result != VariantResult::kUnknown) passing = variant.spec;
                         return false;
                       });
      if (failing) {
        hypothesis.evidence.failing.push_back(failing->spec);
      } else if (passing) {
        hypothesis.evidence.passing_knobs.push_back(*passing);
      }
    }
  }
}

void vary_towards_passes(Hypothesis& hypothesis, const Hypotheses& known) {
  const auto is_covered = [&](const Spec& pass) {
    return hypothesis.covers(pass) && !known.covers(pass);
  };
  const auto covered_failures =
      std::ranges::count_if(known.sample.failures, is_covered, &FailingSpec::spec);
  if (hypothesis.evidence.passing_values.size() > kDrawsOfValues / 2 ||
      std::ranges::count_if(known.sample.passes, is_covered) < 4 * covered_failures + 20)
    return;
  for (const Spec& pass :
       known.sample.passes | std::views::filter(is_covered) | std::views::take(kWalks))
    walk_towards(pass, hypothesis, known);
  hypothesis.explanation = known.explain(hypothesis.evidence, hypothesis.is_gross);
}

void vary_sizes_together(Hypothesis& hypothesis, const Hypotheses& known) {
  const auto is_size_limit = [](const Condition& one) {
    return one.parameter->kind == Parameter::Kind::kCount &&
           one.relation != Condition::Relation::kGreater;
  };
  if (std::ranges::none_of(hypothesis.explanation.conditions, is_size_limit)) return;
  Random random(0);
  std::vector<Spec> failing{hypothesis.smallest.spec};
  for (int step = 0; step < kSizeSteps && failing.size() < kEnoughSizeFailures; ++step) {
    const Result<Trial> trial = build(
        with_other_sizes(failing[random.below(failing.size())], hypothesis.smallest.spec, random),
        {.seed = random.next(), .pattern = Pattern::kSmall});
    if (!trial) continue;
    const DescribedTrial variant(*trial);
    if (hypothesis.covers(variant.spec)) continue;
    if (is_failure(known.run_if_unexplained(variant), hypothesis.is_gross))
      failing.push_back(variant.spec);
  }
  std::ranges::move(failing, std::back_inserter(hypothesis.evidence.failing));
  hypothesis.explanation = known.explain(hypothesis.evidence, hypothesis.is_gross);
}

bool has_counterexample(const Conditions& joint, const Hypothesis& first, const Hypothesis& second,
                        const Hypotheses& known) {
  Spec shared = first.smallest.spec;
  for (const auto& [knob, value] : second.smallest.spec.entries()) {
    if (shared.get(*knob) != value) shared.set(*knob, knob->simplest);
  }
  for (const auto& [knob, value] : shared.entries()) {
    if (!knob->is_knob()) continue;
    for (const double other : nearby_values(*knob, value)) {
      Spec knobs = shared;
      knobs.set(*knob, other);
      bool has_passed = false;
      const auto fails = [&](const DescribedTrial& variant) {
        const VariantResult result = all_hold(joint, variant.spec)
                                         ? known.run_if_unexplained(variant)
                                         : VariantResult::kUnknown;
        has_passed |= result == VariantResult::kPasses;
        return is_failure(result, false);
      };
      if (!find_variant(knobs, first.smallest.trial.graph, kDrawsForEachKnob, fails) && has_passed)
        return true;
    }
  }
  return false;
}

}  // namespace litecheck::cases
