#pragma once

#include "cases/generate/generator.h"
#include "harness/report/report.h"
#include "harness/triage/tester.h"

namespace litecheck::harness {

// The cases of one op and type for one kernel.
struct Subject {
  cases::Series series;
  // The run's, with the kernel's name, its preconditions among --where, and its known failures.
  std::shared_ptr<const RunSettings> settings;
};

// For each series in turn, the kernels that have its op and type; without a roster, the target
// as a whole. One whose preconditions --where
// rules out gets a remark. Refuses if that leaves nothing of a kernel that --kernel names.
Result<std::vector<Subject>> subjects_of(std::span<const cases::Series> all_series,
                                         const KernelRoster& roster, const RunSettings& settings,
                                         Notes& remarks);

// The last cell of the report is one kernel's. Lists it as that, and adds it to the cell of its op
// and type. A kernel that got no verdict leaves the run partly checked.
void book_kernel(Report& report, const std::string& name);

}  // namespace litecheck::harness
