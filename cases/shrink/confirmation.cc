#include "cases/shrink/confirmation.h"

#include "cases/generate/steering.h"
#include "cases/shrink/firm_bounds.h"

namespace litecheck::cases {
namespace {

constexpr int kMaxRounds = 4;
constexpr uint64_t kMaxAimedBytes = 16 << 10;

struct Effort {
  // For one aim.
  uint64_t most_cases;
  // Within the conditions, cases are run until so many have failed.
  double failures;
  // Outside one, until so many would have failed if it did not matter.
  double absent_failures;
};
constexpr Effort kUsualEffort{120, 40, 8};
constexpr Effort kThoroughEffort{300, 100, 40};

// The far limit of a band just beyond a bound, where a draw seldom lands.
std::optional<Condition> band_beyond(const Condition& bound) {
  const std::optional<End> end = end_of(bound);
  if (!end) return std::nullopt;
  const bool is_lower = end == End::kLower;
  const double limit = bound.parameter->kind == Parameter::Kind::kZeroPoint
                           ? bound.value + (is_lower ? -4 : 4)
                           : bound.value * (is_lower ? 0.5 : 2);
  return Condition{bound.parameter,
                   is_lower ? Condition::Relation::kAtLeast : Condition::Relation::kAtMost, limit};
}

class Confirmation {
 public:
  Confirmation(TestedHypothesis& tested, const std::vector<const Hypothesis*>& others,
               const FailureSample& sample)
      : tested_(tested),
        others_(others),
        sample_(sample),
        effort_(sample.is_thorough ? kThoroughEffort : kUsualEffort),
        evidence_(tested.hypothesis.evidence) {
    for (const size_t member : tested.members)
      evidence_.failing.push_back(sample.failures[member].spec);
    evidence_.failing.append_range(tested.fresh_failing);
  }

  void run() && {
    // A few failures cannot bear out what the variants suggest, so a fit would drop it untried.
    if (inside().failing < kFewFailures) try_both_sides();
    fit();
    for (int round = 0; round < kMaxRounds; ++round) {
      const size_t aims = aims_.size();
      try_both_sides();
      if (aims_.size() == aims) break;
      fit();
    }
  }

 private:
  void fit() {
    const CampaignCases drawn = tested_.drawn_cases(sample_);
    Explanation& explanation = tested_.hypothesis.explanation;
    if (!std::ranges::all_of(evidence_.failing,
                             std::bind_front(&Hypothesis::covers, &tested_.hypothesis)))
      explanation = explain(evidence_, drawn);
    FittedConditions fitted =
        fit_conditions(explanation.conditions, evidence_, drawn, tested_.campaign_cases(sample_));
    explanation.conditions = std::move(fitted.conditions);
    tested_.is_thin = fitted.is_thin;
  }

  [[nodiscard]] Counts inside() const {
    return count_meeting(tested_.conditions(), tested_.drawn_cases(sample_));
  }

  void try_both_sides() {
    const Conditions& conditions = tested_.conditions();
    const double wanted = effort_.failures - inside().failing;
    if (wanted > 0) aim(conditions, [&](Counts seen) { return seen.failing >= wanted; });
    const double rate = inside().failure_rate();
    const auto is_settled = [&](Counts seen) {
      return seen.failing >= 3 || seen.passing * rate >= effort_.absent_failures;
    };
    for (size_t i = 0; i < conditions.size(); ++i) {
      Conditions outside = conditions;
      outside[i] = outside[i].negated();
      aim(outside, is_settled);
      if (const std::optional<Condition> band = band_beyond(conditions[i])) {
        outside.push_back(*band);
        aim(outside, is_settled);
      }
    }
  }

  void aim(Conditions conditions, const std::function<bool(Counts)>& is_enough) {
    conditions.append_range(sample_.limits);
    Series series = *sample_.series;
    if (std::ranges::contains(aims_, conditions) || !check_attainable(conditions, series.type))
      return;
    aims_.push_back(conditions);
    series.seed = combine_seeds({~series.seed, aims_.size(), tested_.members.size()});
    series.max_bytes = std::min(series.max_bytes, kMaxAimedBytes);
    SearchBudget budget{.work = 2e4 * static_cast<double>(effort_.most_cases)};
    Counts seen;
    for (uint64_t position = 0;
         position < effort_.most_cases && !is_enough(seen) && sample_.can_run(); ++position) {
      const Result<Trial> trial = generate_meeting(series, position, conditions, budget);
      if (!trial) return;
      if (trial->expectation.is_valid()) seen = seen + test(*trial);
    }
  }

  Counts test(const Trial& trial) {
    const Spec spec = describe(trial);
    bool may_be_anothers = false;
    for (const Hypothesis* other : others_) {
      if (!other->covers(spec)) continue;
      if (other->is_gross || !tested_.hypothesis.is_gross) return {};
      may_be_anothers = true;
    }
    const VariantResult result = sample_.run(trial);
    if (result == VariantResult::kUnknown) return {};
    if (!is_failure(result, /*must_be_gross=*/may_be_anothers)) {
      tested_.fresh_passing.push_back(spec);
      return {.passing = 1};
    }
    tested_.fresh_failing.push_back(spec);
    evidence_.failing.push_back(spec);
    return {.failing = 1};
  }

  TestedHypothesis& tested_;
  const std::vector<const Hypothesis*>& others_;
  const FailureSample& sample_;
  Effort effort_;
  Evidence evidence_;
  std::vector<Conditions> aims_;
};

}  // namespace

CampaignCases TestedHypothesis::campaign_cases(const FailureSample& sample) const {
  CampaignCases cases = CampaignCases::passing_alone(sample.passes);
  for (const size_t member : members) cases.failing.push_back(&sample.failures[member].spec);
  return cases;
}

CampaignCases TestedHypothesis::drawn_cases(const FailureSample& sample) const {
  CampaignCases drawn = campaign_cases(sample);
  for (const Spec& spec : fresh_failing) drawn.failing.push_back(&spec);
  for (const Spec& spec : fresh_passing) drawn.passing.push_back(&spec);
  return drawn;
}

void confirm_conditions(TestedHypothesis& tested, const std::vector<const Hypothesis*>& others,
                        const FailureSample& sample) {
  Confirmation(tested, others, sample).run();
}

}  // namespace litecheck::cases
