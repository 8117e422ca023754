#include "harness/commands/replay.h"

#include "harness/commands/case_loader.h"
#include "harness/commands/graph_book.h"
#include "harness/commands/session.h"
#include "harness/judge/match.h"
#include "harness/support/progress.h"
#include "harness/triage/findings.h"
#include "harness/triage/triage.h"
#include "model/case_outputs.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

// Up to the last that is recorded; or to the first that is not, where each builds on the outputs
// before it.
size_t steps_to_judge(const LoadedCase& loaded) {
  size_t steps = loaded.test.invocations.size();
  if (loaded.trial.expectation.given || !loaded.trial.expectation.is_valid() ||
      count_with(loaded.test, &Invocation::wanted) > 0)
    return count_with(loaded.test, &Invocation::recorded);
  while (steps > 0 && loaded.test.invocations[steps - 1].recorded.empty()) --steps;
  return steps;
}

// Makes their outputs empty, as recorded and as expected. Returns whether there were any.
bool skip_unrecorded_steps(LoadedCase& loaded) {
  const size_t count = loaded.trial.graph.outputs.size();
  bool has_any = false;
  for (size_t step = 0; step < loaded.test.invocations.size(); ++step) {
    if (!loaded.test.invocations[step].recorded.empty()) continue;
    has_any = true;
    loaded.test.invocations[step].recorded.resize(count);
    for (oracle::ExpectedOutput& output :
         std::span(loaded.trial.expectation.outputs).subspan(step * count, count)) {
      loaded.sharpness.judged -= std::min(loaded.sharpness.judged, output.exact.size());
      output.exact = output.bounds = {};
      output.bytes = {};
    }
  }
  return has_any;
}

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
    graphs_.write_counts(finished);
    // Each file has its own verdict, also one without values.
    note_what_was_judged(finished, /*expects_values=*/false, settings_);
    return finished;
  }

 private:
  Status replay_file(const std::filesystem::path& path) {
    const std::string name = printable_line(path.string());
    Result<LoadedCase> loaded = load_case(path, settings_.limits, settings_.criteria);
    LITECHECK_REQUIRE(loaded, "{}: {}", name, loaded.error());
    const size_t steps = loaded->test.invocations.size();
    const size_t recorded = is_recorded_ ? steps_to_judge(*loaded) : 0;
    LITECHECK_REQUIRE(
        !is_recorded_ || recorded > 0,
        "{}: no output is recorded in it (litecheck/output/0); choose another --target", name);
    Report& report = session_.report();
    for (const std::string& deviation : loaded->deviations)
      report.remarks.add(std::format("{}: {}", name, deviation));
    for (const std::string& subgraph : other_subgraphs(loaded->test.model))
      report.not_checked.add(std::format("{}: {} was not run", name, subgraph));

    const auto stop_after = [&](size_t count, std::string_view why) {
      report.not_checked.add(
          std::format("{}: step {} and any after it were not {}", name, count, why));
      loaded = first_invocations(std::move(*loaded), count, settings_.limits);
    };
    if (is_recorded_ && recorded < steps) stop_after(recorded, "recorded");
    LITECHECK_REQUIRE(loaded, "{}: {}", name, loaded.error());
    if (is_recorded_ && skip_unrecorded_steps(*loaded))
      report.not_checked.add(std::format("{}: some steps were not recorded", name));
    TestResult result = test(*loaded);
    if (result.outcome.kind == Outcome::Kind::kNotTried && steps > 1) {
      stop_after(1, "run: " + result.outcome.detail);
      LITECHECK_REQUIRE(loaded, "{}: {}", name, loaded.error());
      result = test(*loaded);
    }
    if (result.outcome.kind == Outcome::Kind::kNotRun) return {};
    has_run_a_file_ = true;
    if (!(loaded->is_graph ? book_graph(path, *loaded, result)
                           : book_case(path, loaded->trial, result)))
      note_gap(name, *loaded, result.judgement);
    return {};
  }

  TestResult test(const LoadedCase& loaded) {
    const Trial& trial = loaded.trial;
    TestResult result{recorded_outcome(trial, gather_outputs(loaded.test, &Invocation::recorded)),
                      {}};
    if (is_recorded_) {
      result.judgement = judge(trial, result.outcome);
    } else {
      result = session_.tester().test(trial, {.file = loaded.file, .layout = loaded.test.layout});
    }
    const oracle::Expectation& expectation = trial.expectation;
    const bool was_matched = result.judgement.is_compared;
    match_wanted_entry(loaded.test, trial, result);
    if (settings_.is_matched()) result.judgement.is_compared = was_matched;
    if (result.judgement.is_right() && expectation.tier == oracle::Tier::kExtreme &&
        (is_recorded_ || !plan_.accepts_survival)) {
      result.judgement = not_judged(std::format(
          "it has no agreed answer ({}){}", expectation.reason,
          is_recorded_ ? "" : "; --tiers extreme asks only that the target survive it"));
    }
    return result;
  }

  // Both return whether it is a failure.
  bool book_case(const std::filesystem::path& path, const Trial& trial, const TestResult& result) {
    const Results::Booking booking = session_.book(trial, result);
    if (booking == Results::Booking::kNewFailure && session_.takes_finding(trial, result.judgement))
      add_finding(session_.report(), finding_for(path, trial, result), settings_);
    return booking != Results::Booking::kNoFailure;
  }

  bool book_graph(const std::filesystem::path& path, const LoadedCase& loaded,
                  const TestResult& result) {
    graphs_.count(loaded, result);
    if (!graphs_.is_failure(result)) return false;
    const bool looks_inside = !is_recorded_ && (plan_.shrinks || !settings_.known.empty());
    std::optional<Finding> finding =
        graphs_.diagnose(loaded, result, looks_inside ? &session_.tester() : nullptr);
    if (!finding) return true;
    if (!plan_.shrinks || is_recorded_) {
      finding = finding_of(loaded, result);
      set_reproducer(*finding, path, settings_);
    }
    finding->source = path.string();
    add_finding(session_.report(), std::move(*finding), settings_);
    return true;
  }

  void note_gap(const std::string& name, const LoadedCase& loaded, const Judgement& judgement) {
    const auto note = [&](const std::string& why) {
      session_.report().not_checked.add(std::format("{}: {}", name, why));
    };
    if (judgement.verdict == Verdict::kRefused) {
      note("the target refused it: " + judgement.detail);
    } else if (judgement.verdict != Verdict::kPassed) {
      note(judgement.detail);
    } else if (settings_.is_matched() && !judgement.is_compared) {
      note("--match could not be applied to it");
    } else if (const std::optional<std::string> values = unjudged_values(loaded)) {
      note(*values);
    }
  }

  Finding finding_for(const std::filesystem::path& path, const Trial& trial,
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

    return finding;
  }

  const ReplayPlan& plan_;
  const RunSettings& settings_;
  bool is_recorded_;
  bool has_run_a_file_ = false;
  Session session_;
  GraphBook graphs_{settings_};
};

}  // namespace

Result<Report> replay(const ReplayPlan& plan, const RunSettings& settings) {
  return Replay(plan, settings).run();
}

}  // namespace litecheck::harness
