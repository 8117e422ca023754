#pragma once

#include "harness/cli/command_line.h"
#include "harness/commands/check.h"
#include "harness/commands/export.h"
#include "harness/commands/graphs.h"
#include "harness/commands/model.h"
#include "harness/commands/replay.h"

// From what was typed to what is run. Each error names the option and what it takes.

namespace litecheck::harness {

// That reports and reproducers can be written where they are asked for, and replace nothing of
// value.
Status check_destinations(const CommandLine& line);

Result<RunSettings> run_settings(const CommandLine& line);
// The options that give these criteria.
std::vector<std::string> options_for(const oracle::Criteria& criteria);

Result<Selection> selection_of(const CommandLine& line, const RunSettings& settings);
Result<CheckPlan> check_plan(const CommandLine& line, const RunSettings& settings);
Result<ExportPlan> export_plan(const CommandLine& line, const RunSettings& settings);
// For `check` it may have no graphs.
Result<GraphPlan> graph_plan(const CommandLine& line, const RunSettings& settings,
                             std::optional<uint64_t> seed = {});
Result<ModelPlan> model_plan(const CommandLine& line);
Result<ReplayPlan> replay_plan(const CommandLine& line);

}  // namespace litecheck::harness
