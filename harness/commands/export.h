#pragma once

#include "harness/commands/export/c_program.h"
#include "harness/commands/selection.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

struct ExportPlan {
  // Case files, or if there are none, the generated cases.
  std::vector<std::string> paths;
  Selection selection;
  // Whether it is verdict enough that a plug-in survives an extreme case from a file.
  bool accepts_survival = false;
  bool allows_unchecked = false;
  CProgram::Levels levels;
  std::optional<std::string> plugin_source;
  std::string c_file;
};

// The file that --embed names, or nothing.
Result<std::string> read_plugin_source(const std::optional<std::string>& path);

// Writes the cases as a C test. Of the settings it reads the rule, the criteria, the limits and the
// known failures. Returns the exit status.
Result<int> export_cases(const ExportPlan& plan, const RunSettings& settings);

}  // namespace litecheck::harness
