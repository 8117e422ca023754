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
  Prober(const FailureSet& failures, Tester& tester, const RunSettings& settings);

  cases::VariantResult operator()(const Trial& trial);

  // Whether a further variant would not be run.
  [[nodiscard]] bool is_spent();
  ShrinkBudget& budget() { return budget_; }
  // Whether an error that the judge found gross also stands out among those of this set.
  [[nodiscard]] bool is_gross(bool is_gross_alone, const ErrorSize& error) const {
    return is_gross_alone && (!plateau_ || error.amount() > *plateau_);
  }
  // Of a variant that has failed.
  [[nodiscard]] ErrorSize error_of(const cases::Spec& spec) const;

 private:
  struct Error {
    cases::Spec spec;
    ErrorSize size;
  };

  cases::VariantResult run(const Trial& trial);
  Seconds usual_time();
  [[nodiscard]] bool is_about_hangs() const {
    return failures_.symptom.kind == FailureKind::kTimeout;
  }
  [[nodiscard]] bool is_worth_running(const Trial& trial, const cases::Spec& spec) const;

  const FailureSet& failures_;
  Tester& tester_;
  const RunSettings& settings_;
  ShrinkBudget budget_{settings_};
  // A slow target is not asked the same thing twice.
  std::vector<std::pair<Subgraph, cases::VariantResult>> answers_;
  Seconds timeout_;
  std::optional<double> plateau_;
  std::vector<Error> errors_;
  // Variants that took the target down with another symptom.
  std::vector<cases::Spec> other_breakdowns_;
  int restarts_ = 0;
  int timeouts_ = 0;
};

}  // namespace litecheck::harness
