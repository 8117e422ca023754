#include "harness/commands/summary.h"

#include "harness/triage/findings.h"
#include "harness/triage/triage.h"
#include "model/text.h"

namespace litecheck::harness {

void add_cell(Report& report, OpCode op, DataType type, const Results& results,
              const KnownFailures& known,
              const std::function<cases::Spec(uint64_t)>& describe_case) {
  CellReport& cell = report.cells.emplace_back(CellReport{op, type, results.tally});
  cell.refusals.assign_range(std::views::values(results.refusals));
  std::ranges::sort(cell.refusals, [](const Refusal& a, const Refusal& b) {
    return std::tie(b.count, a.reason) < std::tie(a.count, b.reason);
  });

  std::vector<cases::Spec> passes;
  for (size_t i = 0; i < known.size(); ++i) {
    const KnownFailure& entry = known[i];
    if (entry.op != op || entry.type != type) continue;
    KnownReport& line = report.known.emplace_back(
        KnownReport{op, type, entry.kind, entry.reason, entry.line, entry.included_file});
    if (const auto hits = results.known_hits.find(i); hits != results.known_hits.end()) {
      line.hits = hits->second;
      continue;
    }
    if (passes.empty()) passes.assign_range(results.passes | std::views::transform(describe_case));
    line.passes = static_cast<uint64_t>(std::ranges::count_if(
        passes, [&](const cases::Spec& spec) { return entry.describes(spec); }));
  }
}

void add_finding(Report& report, Finding finding, const RunSettings& settings) {
  if (finding.smallest) {
    if (const Status saved = save_reproducer(finding, settings); !saved)
      report.errors.add(saved.error());
  }
  report.findings.push_back(std::move(finding));
}

void close_target(Report& report, Tester& tester, const RunSettings& settings) {
  tester.stop();
  report.level = tester.declaration().level();
  if (report.adapter.empty()) report.adapter = tester.declaration().adapter;
  if (!tester.fatal_error().empty()) report.errors.add(tester.fatal_error());
  for (const auto& [what, detail] : tester.peer_breakdowns()) {
    report.not_checked.add(std::format("--match: {} went down ({}): {}",
                                       printable_line(settings.peer->name), what, detail));
  }
  const std::optional<FailedExit>& exit = tester.failed_exit();
  if (!exit) return;
  if (exit->outcome.kind == Outcome::Kind::kTimeout) {
    report.not_checked.add("how the target ends: " + exit->outcome.detail);
  } else if (exit->cases.empty()) {
    report.errors.add("the target failed without a case: " + exit->outcome.detail);
  } else if (!std::ranges::contains(report.findings, kAtExit, &Finding::source)) {
    add_finding(report, triage_exit(*exit, tester), settings);
  }
}

void note_what_was_judged(Report& report, bool expects_values, const RunSettings& settings) {
  const Tally total = report.total();
  if (total.checked == 0 || (expects_values && total.values == 0)) {
    report.has_checked_nothing = true;
    // A run that could not get that far says why in its error or its findings.
    if (report.errors.empty() && report.findings.empty())
      report.not_checked.add("everything: no value was judged");
  }
  if (!settings.is_matched()) return;
  if (total.compared == 0) {
    return report.not_checked.add(
        "--match compared no case: it covers integer outputs that both sides get right, and a rule "
        "covers only the ops in docs/rounding.md");
  }
  std::set<std::string> names;
  for (const CellReport& cell : report.cells) {
    if (cell.tally.checked == 0 || cell.tally.compared > 0) continue;
    names.insert(is_float(cell.type) ? type_name(cell.type)
                                     : op_name(cell.op) + ' ' + type_name(cell.type));
  }
  if (!names.empty())
    report.remarks.add(
        std::format("held to their bounds alone, and not matched: {}", joined(names, ", ")));
}

}  // namespace litecheck::harness
