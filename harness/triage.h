#pragma once

#include <functional>

#include "harness/ledger.h"
#include "harness/report/report.h"
#include "harness/targets/exec_target.h"

namespace litecheck::harness {

// The failures of one op and type that share a symptom.
struct Docket {
  const Symptom& symptom;
  const FailureGroup& group;
  std::span<const uint64_t> passes;
  std::function<cases::Trial(uint64_t index)> recreate;
  // Variants stay within these, or have one answer.
  oracle::TierSet tiers;
  bool nothing_passed;
};

// One finding for each cause, with a shrunk case that has failed again in a fresh process. After
// an interrupt, or where nothing fails again, the finding has a case as it was first seen.
std::vector<Finding> triage(const Docket& docket, ExecTarget& target, const RunSettings& settings);

// For the one failure of a case that was not generated.
Finding shrink_one(const cases::Trial& trial, const Symptom& symptom, const FailureGroup& group,
                   ExecTarget& target, const RunSettings& settings);

// A finding of one case as it is. The outcome must be a failure.
Finding finding_of(const cases::Trial& trial, const Outcome& outcome);

// Writes the finding's case into the settings' folder, under a name made from its content.
Status save_reproducer(Finding& finding, const RunSettings& settings);
// Points the finding at a file.
void set_reproducer(Finding& finding, const std::filesystem::path& path,
                    const RunSettings& settings);

}  // namespace litecheck::harness
