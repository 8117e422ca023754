#include <utility>

#include "harness/report/junit_suite.h"
#include "harness/report/report.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Many readers show only a test's first failure, so each finding is a test of its own.
void add_tests(JunitSuite& suite, const CellReport& cell, const Report& report,
               std::span<const ListedFinding> listed) {
  const std::string op = op_name(cell.op);
  const std::string type = type_name(cell.type) + (cell.kernel.empty() ? "" : ' ' + cell.kernel);
  int failures = 0;
  for (const auto& [lead, others] : listed) {
    const Finding& finding = report.findings[lead];
    if (finding.op != cell.op || finding.type != cell.type) continue;
    if (!cell.kernel.empty() && finding.kernel != cell.kernel) continue;
    suite.tests.push_back({op, ++failures == 1 ? type : std::format("{} ({})", type, failures),
                           JunitTest::Result::kFailure, finding.detail,
                           std::string(kind_name(finding.kind)),
                           to_text(finding, cell.tally.cases)});
    for (const size_t other : others)
      suite.tests.back().text += to_text(report.findings[other], cell.tally.cases);
  }
  if (failures > 0) return;
  suite.tests.push_back(
      {op, type, cell.tally.checked > 0 ? JunitTest::Result::kPassed : JunitTest::Result::kSkipped,
       cell.refusals.empty() ? "no case was checked" : cell.refusals[0].reason, "",
       std::format("{} checked, {} refused, {} fell back, {} known failures, {} skipped",
                   cell.tally.checked, cell.tally.refused, cell.tally.fell_back, cell.tally.known,
                   cell.tally.skipped)});
}

}  // namespace

std::string to_junit(const Report& report) {
  JunitSuite suite{
      std::format("litecheck {} {}, {} level", report.command, report.target, report.level),
      report.seed, report.seconds};
  suite.notes = report.remarks.lines();
  if (!report.adapter.empty()) suite.notes.push_back("on " + report.adapter);
  const std::vector<ListedFinding> listed = listed_findings(report);
  for (const CellReport& cell : report.kernels.empty() ? report.cells : report.kernels)
    add_tests(suite, cell, report, listed);
  for (const LayerReport& layer : report.layers) {
    if (!layer.is_unchecked()) continue;
    suite.tests.push_back({layer.op, std::format("layer {}", &layer - report.layers.data()),
                           JunitTest::Result::kSkipped, layer.judgement.reason});
  }
  for (const std::string& gap : report.not_checked.lines()) {
    suite.tests.push_back({"litecheck", std::format("unchecked {}", suite.tests.size()),
                           JunitTest::Result::kSkipped, gap});
  }
  // No finding may be missing, nor a run that exits with 2 look green.
  const auto is_failure = [](const JunitTest& test) {
    return test.result == JunitTest::Result::kFailure;
  };
  std::vector<std::string> errors = report.errors.lines();
  if (report.more_findings > 0 ||
      std::cmp_less(std::ranges::count_if(suite.tests, is_failure), listed.size()) ||
      (errors.empty() && report.exit_status() == 2))
    errors.emplace_back(trimmed(summary_text(report)));
  suite.add_errors(std::move(errors), report.interrupted);
  return to_xml(suite);
}

}  // namespace litecheck::harness
