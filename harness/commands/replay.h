#pragma once

#include "harness/report/report.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

struct ReplayPlan {
  std::vector<std::string> paths;
  // Whether a file that fails is shrunk. If not, it is its own reproducer.
  bool shrinks = false;
  // Whether it is verdict enough that the target survives an extreme case.
  bool accepts_survival = false;
};

// Judges each case file. One that fails is a finding of its own. One that cannot be read is an
// error in the report, and the rest still run.
Result<Report> replay(const ReplayPlan& plan, const RunSettings& settings);

}  // namespace litecheck::harness
