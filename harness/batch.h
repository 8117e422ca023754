#pragma once

#include "harness/ledger.h"
#include "harness/screen.h"

namespace litecheck::harness {

// Why no more cases of this op and type should be run, if so. A crash costs a restart and a hang a
// whole timeout, so there is an allowance for them. It depends on counts alone, never on the
// clock, so a run gives the same findings on any machine and with any number of jobs.
std::optional<std::string> reason_to_stop(const Ledger& ledger);

// Under --match, half of the cases are aimed at ties.
Result<cases::Trial> case_at(const cases::Series& series, uint64_t index,
                             const TargetChoice& target);

// Skips the cases that meet any of `avoided`. Ends early on an interrupt, a target that cannot be
// started again, or a reason to stop.
Result<Ledger> run_batch(const Batch& batch, const std::vector<cases::Conditions>& avoided,
                         ExecTarget& target, const RunSettings& settings);

}  // namespace litecheck::harness
