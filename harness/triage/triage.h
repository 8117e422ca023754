#pragma once

#include "harness/judge/finding.h"
#include "harness/triage/failure_set.h"
#include "harness/triage/tester.h"

namespace litecheck::harness {

struct TriagedFinding {
  Finding finding;
  // Its conditions, once with each alternative.
  std::vector<cases::Conditions> forms = {cases::Conditions{}};
  // Whether its case has failed again in a fresh process.
  bool is_confirmed = true;
  bool is_shrunk = false;
  std::optional<cases::Precedent> precedent{};
};

// One finding for each cause, with a shrunk case that has failed again in a fresh process. After
// an interrupt, or where nothing fails again, the finding has a case as it was first seen.
std::vector<TriagedFinding> triage(const FailureSet& failures, Tester& tester,
                                   const RunSettings& settings);

// For the one failure of a case that was not generated.
TriagedFinding shrink_one(const Trial& trial, const TestResult& result, Tester& tester,
                          const RunSettings& settings);

// The source of such a finding.
inline constexpr std::string_view kAtExit = "the end of the run";
// For a process that failed as it ended: with a case after which it does so again, if one is found.
// There must be a case.
Finding triage_exit(const FailedExit& exit, Tester& tester);

}  // namespace litecheck::harness
