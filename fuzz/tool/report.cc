#include "fuzz/tool/report.h"

#include <format>
#include <nlohmann/json.hpp>
#include <ranges>

#include "harness/report/junit_suite.h"
#include "harness/report/report.h"
#include "harness/support/fuzz_failure.h"
#include "model/text.h"

namespace litecheck::fuzz {
namespace {

using harness::labelled;

double rate(const TargetRun& run) {
  return static_cast<double>(run.executions) / std::max(run.seconds, 1e-3);
}

std::string finding_text(const FuzzFinding& finding) {
  return std::format("FAIL  {}   {} inputs, from {}\n", finding.diagnosis.signature, finding.count,
                     joined(finding.targets, ", ")) +
         failure_text(finding.diagnosis, finding.words) + printed_text(finding.printed) +
         (finding.log.empty() ? "" : labelled("log", printable_line(finding.log))) +
         (finding.replay.empty() ? "" : labelled("replay", printable_line(finding.replay)));
}

}  // namespace

int FuzzReport::exit_status() const {
  if (!findings.empty()) return 1;
  if (!errors.empty()) return 2;
  return interrupted ? 130 : 0;
}

std::string failure_text(const Diagnosis& diagnosis, const std::vector<cases::Line>& words) {
  std::string text;
  if (!diagnosis.detail.empty()) text += labelled("wrong", diagnosis.detail);
  for (const cases::Line& line : words) text += labelled(line.label, line.text);
  for (const std::string& frame : diagnosis.stack) {
    text += labelled(&frame == diagnosis.stack.data() ? "stack" : "", frame);
  }
  return text;
}

std::string printed_text(std::string_view printed) {
  constexpr size_t kMaxLines = 6;
  std::vector<std::string_view> lines = split_lines(printed);
  // A batch's output starts with a line or two for each input that passed.
  const auto error = std::ranges::find_if(lines, [](std::string_view line) {
    return line.contains("ERROR") || line.contains("runtime error") ||
           line.contains(harness::kFailureMark);
  });
  lines.erase(lines.begin(),
              std::min(error, lines.end() - std::min<ptrdiff_t>(kMaxLines, std::ssize(lines))));
  std::string text;
  for (const std::string_view line : lines | std::views::take(kMaxLines)) {
    if (!line.empty()) text += labelled(text.empty() ? "printed" : "", printable_line(line));
  }
  return text;
}

std::string to_text(const FuzzReport& report) {
  constexpr std::string_view kRow = "{:<14}{:>9}{:>13}{:>10}{:>8}{:>16}\n";
  std::string text =
      std::format(kRow, "target", "seconds", "executions", "a second", "edges", "working corpus");
  for (const TargetRun& run : report.runs) {
    text += std::format(kRow, run.name, std::lround(run.seconds), run.executions,
                        std::lround(rate(run)), run.edges, run.working_corpus);
  }
  for (const FuzzFinding& finding : report.findings) text += '\n' + finding_text(finding);
  text += '\n';
  for (const std::string& note : report.notes)
    text += std::format("note  {}\n", printable_line(note));
  if (!report.findings.empty())
    return text + std::format("FAILED with {} causes\n", report.findings.size());
  return text + (report.exit_status() == 0 ? "PASSED\n" : "INCOMPLETE\n");
}

std::string to_json(const FuzzReport& report) {
  using Json = nlohmann::ordered_json;
  Json json{{"exit_status", report.exit_status()},
            {"interrupted", report.interrupted},
            {"targets", Json::array()},
            {"findings", Json::array()},
            {"notes", report.notes},
            {"errors", report.errors}};
  for (const TargetRun& run : report.runs) {
    json["targets"].push_back({{"name", run.name},
                               {"seconds", run.seconds},
                               {"executions", run.executions},
                               {"edges", run.edges},
                               {"working_corpus", run.working_corpus}});
  }
  for (const FuzzFinding& finding : report.findings) {
    const Diagnosis& diagnosis = finding.diagnosis;
    json["findings"].push_back({{"kind", diagnosis.kind},
                                {"signature", diagnosis.signature},
                                {"detail", diagnosis.detail},
                                {"stack", diagnosis.stack},
                                {"targets", finding.targets},
                                {"count", finding.count},
                                {"original", finding.original},
                                {"reproducer", finding.reproducer},
                                {"reproducer_bytes", finding.reproducer_bytes},
                                {"replay", finding.replay},
                                {"repeats", finding.repeats},
                                {"log", finding.log}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_junit(const FuzzReport& report) {
  using Verdict = harness::JunitTest::Result;
  harness::JunitSuite suite{.name = "litecheck fuzz"};
  for (const TargetRun& run : report.runs) {
    suite.seconds += run.seconds;
    const auto met_it = [&](const FuzzFinding& finding) {
      return finding.targets.contains(run.name);
    };
    if (std::ranges::none_of(report.findings, met_it))
      suite.tests.push_back({"fuzz", std::string(run.name)});
  }
  for (const FuzzFinding& finding : report.findings) {
    const Diagnosis& diagnosis = finding.diagnosis;
    suite.tests.push_back({"fuzz", diagnosis.signature, Verdict::kFailure, diagnosis.signature,
                           diagnosis.kind, finding_text(finding)});
  }
  suite.add_errors(report.errors, report.interrupted);
  return to_xml(suite);
}

}  // namespace litecheck::fuzz
