#pragma once

#include "cases/shrink/fitting.h"
#include "cases/shrink/hypotheses.h"

namespace litecheck::cases {

// A hypothesis with its share of the campaign's failures, and the fresh cases that have tested it.
struct TestedHypothesis {
  Hypothesis hypothesis;
  std::vector<size_t> members{};
  std::vector<Spec> fresh_failing{};
  std::vector<Spec> fresh_passing{};
  bool is_thin = false;
  // The parts of a split share it, unless that has shown a second fault. Any member will do as one.
  size_t kin = 0;

  [[nodiscard]] const Conditions& conditions() const { return hypothesis.explanation.conditions; }
  // Its members, and all passes. These point into it and the sample.
  [[nodiscard]] CampaignCases campaign_cases(const FailureSample& sample) const;
  // With the fresh cases too.
  [[nodiscard]] CampaignCases drawn_cases(const FailureSample& sample) const;
};

// Fits the conditions to the members, runs fresh cases on both sides of each, and fits them again
// until they stand. A case that one of `others` accounts for is not run. The sample must have a
// series.
void confirm_conditions(TestedHypothesis& tested, const std::vector<const Hypothesis*>& others,
                        const FailureSample& sample);

}  // namespace litecheck::cases
