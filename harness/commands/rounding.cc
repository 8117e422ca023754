#include "harness/commands/rounding.h"

#include "cases/spec/weights_spec.h"
#include "harness/commands/batch.h"
#include "harness/commands/named_kernels.h"
#include "harness/commands/rule_fit.h"
#include "harness/commands/session.h"
#include "harness/support/progress.h"
#include "harness/targets/device.h"
#include "harness/triage/error_size.h"
#include "harness/triage/findings.h"

namespace litecheck::harness {
namespace {

// Each costs a restart, or a whole timeout.
constexpr int kMaxRestartsToName = 10;

// Delegates leave weights that are not constant to another kernel, and in 16x8 sums the rule
// depends on the bias's type. The usual form, constant and wide, is the one named.
bool is_of_usual_form(const oracle::Trial& trial) {
  if (cases::describe(trial).flag(cases::kWeightsAreInputs)) return false;
  const Node node = trial.node();
  const size_t last = node.input_count() - 1;
  return node.output().type != DataType::INT16 || last < 2 || oracle::has_wide_accumulator(node);
}

Result<RoundingReport> name_one(const cases::Series& series, uint64_t count, Session& session,
                                const RunSettings& settings) {
  RuleFit fit;
  Tally& tally = session.tally_of(series.op, series.type);
  std::vector<Finding>& findings = session.report().findings;
  std::map<FailureKind, size_t> finding_by_kind;
  int restarts = 0;
  for (uint64_t index = 0;
       index < count && restarts < kMaxRestartsToName && !session.is_cut_short(); ++index) {
    const Result<Trial> trial = case_near_ties(series, index, settings);
    LITECHECK_TRY(trial);
    if (!is_of_usual_form(*trial) ||
        oracle::requantizations({}, trial->node(), trial->expectation).empty())
      continue;
    const TestResult result = session.tester().test(*trial);
    const FailureKind kind = result.judgement.symptom.kind;
    restarts += result.judgement.verdict == Verdict::kFailed && takes_target_down(kind);
    tally.compared += fit.add(*trial, result);
    if (session.book(*trial, result) != Results::Booking::kNewFailure) continue;
    const auto [place, is_new] = finding_by_kind.try_emplace(kind, findings.size());
    if (is_new) {
      Finding finding = finding_of(*trial, result);
      finding.remark = "not shrunk; `litecheck check` finds its conditions and a small case";
      add_finding(session.report(), std::move(finding), settings);
    } else {
      ++findings[place->second].count;
      findings[place->second].error |= error_size(*trial, result);
    }
  }
  return fit.conclude();
}

}  // namespace

Result<Report> name_rounding(const Selection& selection, const RunSettings& settings) {
  LITECHECK_REQUIRE(settings.target.origin != TargetChoice::Origin::kRecorded,
                    "generated cases have no recorded outputs; name another target");
  Session session(settings);
  LITECHECK_TRY(session.tester().start());
  const Declaration declaration = session.tester().declaration();
  std::map<std::pair<OpCode, DataType>, RoundingReport> names;
  Progress progress;
  const Result<std::vector<Subject>> subjects =
      subjects_of(selection.series, session.tester().roster(), settings, session.report().remarks);
  LITECHECK_TRY(subjects);
  for (auto [series, own] : *subjects) {
    if (!oracle::requantizes(series.op, series.type)) continue;
    if (names.contains({series.op, series.type})) {
      session.report().remarks.add(
          std::format("only the first kernel of each op and type is named; for {}, give --kernel",
                      own->kernel));
      continue;
    }
    const KernelPin pin(session.tester().target(), own->kernel);
    progress.show(op_name(series.op) + ' ' + type_name(series.type));
    series.max_bytes = max_case_bytes(declaration);
    Result<RoundingReport> named = name_one(series, selection.cases, session, *own);
    if (!named) session.report().errors.add(named.error());
    names.emplace(std::pair(series.op, series.type), named.value_or(RuleFit().conclude()));
  }
  LITECHECK_REQUIRE(!names.empty(),
                    "nothing to name: none of those ops and types requantizes an accumulator on "
                    "this target; docs/rounding.md lists those that do");

  Report report = std::move(session).finish();
  for (CellReport& cell : report.cells) cell.rounding = names.at({cell.op, cell.type});
  note_uncovered(
      selection, [](const Tally& tally) { return tally.compared > 0; },
      "no case could be compared with the rules; docs/rounding.md lists the ops that they cover",
      report);
  note_what_was_judged(report, /*expects_values=*/true, settings);
  report.has_checked_nothing = report.total().compared == 0;
  return report;
}

}  // namespace litecheck::harness
