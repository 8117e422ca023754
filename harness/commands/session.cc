#include "harness/commands/session.h"

#include "harness/support/interrupt.h"

namespace litecheck::harness {

bool Session::is_cut_short() const {
  has_timed_out_ |= settings_.is_out_of_time();
  return is_interrupted() || has_timed_out_ || !tester_.fatal_error().empty();
}

Results::Booking Session::book(const Trial& trial, const TestResult& result) {
  if (result.outcome.kind == Outcome::Kind::kNotRun) return Results::Booking::kNoFailure;
  Cell& cell = cells_[{trial.node().code(), oracle::type_of(trial.node())}];
  const Results::Booking booking = cell.results.book(cell.passed.size(), trial, result, settings_);
  if (cell.results.passes.size() > cell.passed.size())
    cell.passed.push_back(cases::describe(trial));
  cell.results.failures.clear();
  return booking;
}

bool Session::takes_finding(const Trial& trial, const Judgement& judgement) {
  constexpr size_t kMaxFindings = 200;
  Cell& cell = cells_[{trial.node().code(), oracle::type_of(trial.node())}];
  if (cell.listed.insert(judgement.symptom.kind).second || report_.findings.size() < kMaxFindings)
    return true;
  ++report_.more_findings;
  return false;
}

Report Session::finish() && {
  if (has_timed_out_) report_.not_checked.add("what was left when --time ran out");
  close_target(report_, tester_, settings_);
  for (const auto& [key, cell] : cells_) {
    add_cell(report_, key.first, key.second, cell.results, settings_.known,
             [&](uint64_t index) { return cell.passed[index]; });
  }
  std::ranges::stable_sort(report_.cells, {},
                           [](const CellReport& cell) { return op_name(cell.op); });
  return std::move(report_);
}

}  // namespace litecheck::harness
