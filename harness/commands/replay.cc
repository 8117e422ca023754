#include "harness/commands/replay.h"

#include "harness/commands/case_loader.h"
#include "harness/commands/session.h"
#include "harness/judge/match.h"
#include "harness/support/progress.h"
#include "harness/triage/findings.h"
#include "harness/triage/triage.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

class Replay {
 public:
  Replay(const ReplayPlan& plan, const RunSettings& settings)
      : plan_(plan),
        settings_(settings),
        is_recorded_(settings.target.origin == TargetChoice::Origin::kRecorded),
        session_(settings) {}

  Result<Report> run() && {
    const std::vector<Result<std::filesystem::path>> files = list_case_files(plan_.paths);
    Progress progress;
    Report& report = session_.report();
    size_t unread = 0;
    for (size_t i = 0; i < files.size() && !session_.is_cut_short(); ++i) {
      progress.show(std::format("{} of {} files replayed", i, files.size()));
      const Status status = files[i].and_then([&](const auto& path) { return replay_file(path); });
      if (!status) report.errors.add(status.error());
      unread += !status;
    }
    const std::string& fatal_error = session_.tester().fatal_error();
    LITECHECK_REQUIRE(fatal_error.empty() || has_run_a_file_, "{}", fatal_error);
    if (unread > 0 && files.size() > 1)
      report.not_checked.add(
          std::format("{} of the {} files, for the errors given", unread, files.size()));
    Report finished = std::move(session_).finish();
    // Each file has its own verdict, also one without values.
    note_what_was_judged(finished, /*expects_values=*/false, settings_);
    return finished;
  }

 private:
  Status replay_file(const std::filesystem::path& path) {
    const std::string name = printable_line(path.string());
    Result<LoadedCase> loaded = load_case(path, settings_.limits, settings_.criteria);
    LITECHECK_REQUIRE(loaded, "{}: {}", name, loaded.error());
    const std::vector<Invocation>& invocations = loaded->test.invocations;
    LITECHECK_REQUIRE(
        !is_recorded_ || !invocations[0].recorded.empty(),
        "{}: no output is recorded in it (litecheck/output/0); choose another --target", name);
    Report& report = session_.report();
    for (const std::string& deviation : loaded->deviations)
      report.remarks.add(std::format("{}: {}", name, deviation));
    for (const std::string& subgraph : other_subgraphs(loaded->test.model))
      report.not_checked.add(std::format("{}: {} was not run", name, subgraph));

    if (!replay_invocation(path, *loaded, 0, loaded->trial)) return {};
    for (size_t step = 1; step < invocations.size(); ++step) {
      if (!is_recorded_ || invocations[step].recorded.empty()) {
        report.not_checked.add(std::format("{}: step {} and any after it were not {}", name, step,
                                           is_recorded_ ? "recorded" : "run"));
        break;
      }
      const Result<Trial> trial =
          trial_of(loaded->test, step, settings_.limits, settings_.criteria, loaded->deviations);
      LITECHECK_REQUIRE(trial, "{}: step {}: {}", name, step, trial.error());
      if (!replay_invocation(path, *loaded, step, *trial)) break;
    }
    return {};
  }

  TestResult test(const LoadedCase& loaded, const Invocation& invocation, const Trial& trial) {
    TestResult result{Outcome::done(trial.graph, invocation.recorded), {}};
    if (is_recorded_) {
      result.judgement = judge(trial, result.outcome);
    } else {
      result = session_.tester().test(trial, {.file = loaded.file, .layout = loaded.test.layout});
    }
    const oracle::Expectation& expectation = trial.expectation;
    if (!invocation.wanted.empty() && oracle::has_one_answer(expectation.tier)) {
      const bool was_matched = result.judgement.is_compared;
      match_answer("its litecheck/wanted entry", invocation.wanted, trial, result);
      if (settings_.is_matched()) result.judgement.is_compared = was_matched;
    }
    if (result.judgement.is_right() && expectation.tier == oracle::Tier::kExtreme &&
        (is_recorded_ || !plan_.accepts_survival)) {
      result.judgement = not_judged(std::format(
          "it has no agreed answer ({}){}", expectation.reason,
          is_recorded_ ? "" : "; --tiers extreme asks only that the target survive it"));
    }
    return result;
  }

  // Returns whether it passed.
  bool replay_invocation(const std::filesystem::path& path, const LoadedCase& loaded, size_t step,
                         const Trial& trial) {
    const TestResult result = test(loaded, loaded.test.invocations[step], trial);
    if (result.outcome.kind == Outcome::Kind::kNotRun) return false;
    has_run_a_file_ = true;
    const Judgement& judgement = result.judgement;
    const Results::Booking booking = session_.book(trial, result);
    if (booking == Results::Booking::kNewFailure && session_.takes_finding(trial, judgement))
      add_finding(session_.report(), finding_for(path, step, trial, result), settings_);
    if (booking != Results::Booking::kNoFailure) return false;

    const auto note = [&](const std::string& why) {
      session_.report().not_checked.add(std::format("{}: {}", printable_line(path.string()), why));
    };
    if (judgement.verdict == Verdict::kRefused) {
      note("the target refused it: " + judgement.detail);
    } else if (judgement.verdict != Verdict::kPassed) {
      note(judgement.detail);
    } else if (settings_.is_matched() && !judgement.is_compared) {
      note("--match could not be applied to it");
    }
    return judgement.verdict == Verdict::kPassed;
  }

  Finding finding_for(const std::filesystem::path& path, size_t step, const Trial& trial,
                      const TestResult& result) {
    Finding finding = finding_of(trial, result);
    set_reproducer(finding, path, settings_);
    // A variant has no `wanted` entry to be held to, and lacks whatever else is in the user's
    // bytes.
    const bool can_shrink =
        result.judgement.symptom.kind != FailureKind::kInexact || settings_.is_matched();
    if (plan_.shrinks && !is_recorded_ && can_shrink) {
      TriagedFinding shrunk = shrink_one(trial, result, session_.tester(), settings_);
      const Status saved =
          shrunk.is_confirmed ? save_reproducer(shrunk.finding, settings_) : Status{};
      if (!saved) session_.report().errors.add(saved.error());
      if (shrunk.is_confirmed && saved) {
        finding = std::move(shrunk.finding);
      } else {
        finding.remark = "not shrunk: its operator, written afresh, did not fail again";
      }
    }
    finding.source = path.string();
    if (step > 0) finding.detail = std::format("step {}: {}", step, finding.detail);
    return finding;
  }

  const ReplayPlan& plan_;
  const RunSettings& settings_;
  bool is_recorded_;
  bool has_run_a_file_ = false;
  Session session_;
};

}  // namespace

Result<Report> replay(const ReplayPlan& plan, const RunSettings& settings) {
  return Replay(plan, settings).run();
}

}  // namespace litecheck::harness
