#include "cases/shrink/precedents.h"

#include "cases/shrink/fitting.h"
#include "cases/shrink/widening.h"

namespace litecheck::cases {
namespace {

bool meets(const Conditions& conditions, const std::vector<Conditions>& alternatives,
           const Spec& spec) {
  return all_hold(conditions, spec) &&
         (alternatives.empty() ||
          std::ranges::any_of(alternatives, [&](const auto& one) { return all_hold(one, spec); }));
}

bool names_only_parameters_of(const Precedent& precedent, const Spec& spec) {
  return has_parameters_of(precedent.conditions, spec) &&
         std::ranges::all_of(precedent.alternatives,
                             std::bind_back(has_parameters_of, std::cref(spec)));
}

bool is_borne_out(const Precedent& precedent, const Cause& cause, const FailureSample& sample) {
  // So few could not tell anything better.
  const bool are_few = static_cast<double>(cause.members.size()) < kFewFailures;
  if (!precedent.has_same_symptom) return are_few && precedent.is_gross;
  const double ratio = failure_rate_of(cause, sample) / precedent.failure_rate;
  return ratio > (are_few ? 0.25 : 0.5);
}

// From its least member.
std::optional<Trial> shrink_within(const Cause& cause, const FailureSample& sample) {
  DescribedTrial start = std::ranges::min(
      cause.members | std::views::take(20) |
          std::views::transform([&](size_t i) { return DescribedTrial(sample.recreate(i)); }),
      {}, [](const DescribedTrial& one) { return input_values(one.trial.graph); });
  const VariantResult result = sample.run(start.trial);
  if (!is_failure(result, /*must_be_gross=*/false)) return std::nullopt;
  const auto still_fails = [&](const DescribedTrial& variant) {
    return meets(cause.conditions, cause.alternatives, variant.spec) &&
           is_failure(sample.run(variant.trial), result == VariantResult::kFailsGrossly);
  };
  return shrink_values(shrink_knobs(std::move(start), still_fails), still_fails).trial;
}

}  // namespace

double failure_rate_of(const Cause& cause, const FailureSample& sample) {
  const auto passes = std::ranges::count_if(sample.passes, [&](const Spec& spec) {
    return meets(cause.conditions, cause.alternatives, spec);
  });
  return Counts{static_cast<double>(cause.members.size()), static_cast<double>(passes)}
      .failure_rate();
}

std::vector<Cause> causes_by_precedent(const FailureSample& sample) {
  std::vector<Cause> causes(sample.precedents.size());
  for (size_t i = 0; i < sample.failures.size(); ++i) {
    const Spec& spec = sample.failures[i].spec;
    const auto fitting = std::ranges::find_if(sample.precedents, [&](const Precedent& one) {
      return names_only_parameters_of(one, spec) && meets(one.conditions, one.alternatives, spec);
    });
    if (fitting == sample.precedents.end()) return {};
    causes[static_cast<size_t>(fitting - sample.precedents.begin())].members.push_back(i);
  }
  for (auto&& [cause, precedent] : std::views::zip(causes, sample.precedents)) {
    cause.conditions = precedent.conditions;
    cause.alternatives = precedent.alternatives;
    cause.is_thin = !precedent.has_same_symptom;
    if (!cause.members.empty() && !is_borne_out(precedent, cause, sample)) return {};
  }
  std::erase_if(causes, [](const Cause& cause) { return cause.members.empty(); });
  for (Cause& cause : causes) cause.smallest = shrink_within(cause, sample);
  return causes;
}

}  // namespace litecheck::cases
