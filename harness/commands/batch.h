#pragma once

#include "harness/commands/worker_batch.h"
#include "harness/triage/results.h"
#include "harness/triage/tester.h"

namespace litecheck::harness {

// Why no more cases of this op and type should be run, if so. A crash costs a restart and a hang a
// whole timeout, so there is an allowance for them. It depends on counts alone, never on the
// clock, so a run gives the same findings on any machine and with any number of jobs.
std::optional<std::string> reason_to_stop(const Results& results);

// Both give a case that meets --where. The first gives a usual one if its own does not.
Result<Trial> case_near_ties(const cases::Series& series, uint64_t index,
                             const RunSettings& settings);
// Under --match, half of the cases are aimed at ties.
Result<Trial> case_at(const cases::Series& series, uint64_t index, const RunSettings& settings);

// Skips the cases that meet any of `avoided`. Ends early on an interrupt, --time, a target that
// cannot be started again or that proves slow, or a reason to stop.
Result<Results> run_batch(const Batch& batch, const std::vector<cases::Conditions>& avoided,
                          Tester& tester, const RunSettings& settings);

}  // namespace litecheck::harness
