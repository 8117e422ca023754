#pragma once

#include "cases/shrink/causes.h"
#include "harness/triage/failure_set.h"
#include "harness/triage/shrink_budget.h"
#include "harness/triage/tester.h"

namespace litecheck::harness {

// Every case has a layout of its own, so a fault that needs one would come and go while shrinking.
// The first failure's layout is tried first.
TestResult test_variant(const Trial& trial, const FailureSet& failures, Tester& tester,
                        Seconds timeout);

// Runs variants, within an allowance, and says whether they fail with the set's symptom.
class Prober {
 public:
  Prober(const FailureSet& failures, Tester& tester, const RunSettings& settings,
         ShrinkBudget& budget);

  cases::VariantResult operator()(const Trial& trial);

 private:
  cases::VariantResult run(const Trial& trial);
  Seconds time_to_pass();
  [[nodiscard]] bool is_about_hangs() const {
    return failures_.symptom.kind == FailureKind::kTimeout;
  }
  [[nodiscard]] bool is_worth_running(const Trial& trial) const;

  const FailureSet& failures_;
  Tester& tester_;
  const RunSettings& settings_;
  ShrinkBudget& budget_;
  // A slow target is not asked the same thing twice.
  std::vector<std::pair<Subgraph, cases::VariantResult>> answers_;
  Seconds timeout_;
  int restarts_ = 0;
  int timeouts_ = 0;
};

}  // namespace litecheck::harness
