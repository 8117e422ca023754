#include "harness/report/junit_suite.h"
#include "harness/report/report.h"

namespace litecheck::harness {
namespace {

using Verdict = JunitTest::Verdict;

// Many readers show only a test's first failure, so each finding is a test of its own.
void add_tests(JunitSuite& suite, const CellReport& cell, const std::vector<Finding>& findings) {
  const std::string op = op_name(cell.op);
  const std::string type = type_name(cell.type);
  int failures = 0;
  for (const Finding& finding : findings) {
    if (finding.op != cell.op || finding.type != cell.type) continue;
    suite.tests.push_back({op, ++failures == 1 ? type : fmt::format("{} ({})", type, failures),
                           Verdict::kFailure, finding.detail, std::string(kind_name(finding.kind)),
                           to_text(finding, cell.tally.cases)});
  }
  if (failures > 0) return;
  suite.tests.push_back(
      {op, type, cell.tally.checked > 0 ? Verdict::kPassed : Verdict::kSkipped,
       cell.refusals.empty() ? "no case was checked" : cell.refusals[0].reason, "",
       fmt::format("{} checked, {} refused, {} known failures, {} skipped", cell.tally.checked,
                   cell.tally.refused, cell.tally.known, cell.tally.skipped)});
}

}  // namespace

std::string to_junit(const Report& report) {
  JunitSuite suite{
      fmt::format("litecheck {} {}, {} level", report.command, report.target, report.level),
      report.seed, report.seconds};
  suite.notes.assign(report.remarks.begin(), report.remarks.end());
  for (const CellReport& cell : report.cells) add_tests(suite, cell, report.findings);
  for (const LayerReport& layer : report.layers) {
    if (layer.verdict != LayerReport::Verdict::kUnchecked) continue;
    suite.tests.push_back({layer.op, fmt::format("layer {}", &layer - report.layers.data()),
                           Verdict::kSkipped, layer.reason});
  }
  if (report.is_whole_model_unchecked)
    suite.tests.push_back({"litecheck", "whole model", Verdict::kSkipped, report.whole_model});
  std::vector<std::string> errors(report.errors.begin(), report.errors.end());
  if (errors.empty() && report.exit_status() == 2)
    errors.emplace_back(report.has_checked_nothing() ? "nothing was checked"
                                                     : "a part of the model is unchecked");
  suite.add_errors(std::move(errors), report.interrupted);
  return to_xml(suite);
}

}  // namespace litecheck::harness
