#pragma once

#include "harness/judge/finding.h"
#include "harness/judge/judge.h"
#include "harness/triage/settings.h"
#include "oracle/graph_trial.h"

namespace litecheck::harness {

// A finding of one case as it is. The result must be a failure or a refusal.
Finding finding_of(const Trial& trial, const TestResult& result);
Finding finding_of(const oracle::GraphTrial& graph, const TestResult& result);

// The operator that writes an output, of any invocation; or else the last.
Node writer_of(const Subgraph& graph, std::optional<size_t> output);

// Of the main subgraph; empty if it is too large for a page.
std::vector<GraphBox> drawing_of(const Subgraph& graph);

// For a mismatch: from the row of the worst element on, as far as fits a page.
CellMap map_of(std::string_view what, const Trial& trial, const Outcome& outcome);

// Writes a case file for the finding into the settings' folder, under a name made from its content.
Result<std::filesystem::path> save_case_file(const Finding& finding, const Buffer& file,
                                             const RunSettings& settings);
// The same with the finding's own case, which it then drops.
Status save_reproducer(Finding& finding, const RunSettings& settings);
// Points the finding at a file. `command` is what runs it again, with any options of its own.
void set_reproducer(Finding& finding, const std::filesystem::path& path,
                    const RunSettings& settings, std::span<const std::string> command = {});

}  // namespace litecheck::harness
