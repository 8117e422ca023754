#pragma once

#include "harness/triage/settings.h"

namespace litecheck::harness {

struct BugReportPlan {
  std::string case_file;
  std::optional<std::string> plugin_source;
  // Standard output if there is none.
  std::optional<std::string> markdown_file;
};

// Runs the case on the target, and writes up how it fails. A case that does not is an error.
Status write_bug_report(const BugReportPlan& plan, const RunSettings& settings);

}  // namespace litecheck::harness
