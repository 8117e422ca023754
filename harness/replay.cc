#include "harness/replay.h"

#include "harness/case_loader.h"
#include "harness/interrupt.h"
#include "harness/progress.h"
#include "harness/triage.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

class Replay {
 public:
  Replay(bool shrinks, const RunSettings& settings)
      : settings_(settings),
        is_recorded_(settings.target.origin == TargetChoice::Origin::kRecorded),
        shrinks_(shrinks && !is_recorded_),
        target_(settings.target) {}

  Result<Report> run(std::span<const std::string> paths) && {
    const std::vector<Result<std::filesystem::path>> files = list_case_files(paths);
    Progress progress;
    for (size_t i = 0; i < files.size() && !is_interrupted(); ++i) {
      progress.show(fmt::format("{} of {} files replayed", i, files.size()));
      const Status status = files[i] ? replay_file(*files[i]) : fail("{}", files[i].error());
      if (!status) report_.errors.insert(status.error());
      if (target_.fatal_error().empty()) continue;
      LITECHECK_REQUIRE(!books_.specs.empty(), "{}", target_.fatal_error());
      break;
    }
    close_run(report_, target_, books_, settings_.known);
    return std::move(report_);
  }

 private:
  Result<Outcome> obtain_outcome(const LoadedCase& loaded) {
    const cases::Trial& trial = loaded.trial;
    if (!is_recorded_) return target_.run(trial.model, loaded.layout);
    LITECHECK_REQUIRE(!loaded.recorded.empty(),
                      "no output is recorded in it (litecheck/output/0); choose another --target");
    LITECHECK_REQUIRE(trial.expectation.tier != oracle::Tier::kExtreme,
                      "its recorded output cannot be judged: {}", trial.expectation.reason);
    return Outcome::done(trial.model, loaded.recorded);
  }

  Status replay_file(const std::filesystem::path& path) {
    const std::string name = printable_line(path.string());
    const Result<LoadedCase> loaded = load_case(path, settings_.limits);
    LITECHECK_REQUIRE(loaded, "{}: {}", name, loaded.error());
    Result<Outcome> outcome = obtain_outcome(*loaded);
    LITECHECK_REQUIRE(outcome, "{}: {}", name, outcome.error());
    if (outcome->kind == Outcome::Kind::kNotRun) return {};
    for (const std::string& deviation : loaded->deviations) {
      report_.remarks.insert(fmt::format("{}: {}", name, deviation));
    }

    const cases::Trial& trial = loaded->trial;
    const oracle::Expectation& expectation = trial.expectation;
    Ledger ledger;
    ledger.book(books_.specs.size(), trial, std::move(*outcome), settings_);
    const cases::Spec& spec = books_.specs.emplace_back(cases::describe(trial));
    if (!ledger.passes.empty() && !oracle::has_one_answer(expectation.tier)) {
      LITECHECK_REQUIRE(!expectation.reason.starts_with(oracle::kNotJudged), "{}: {}", name,
                        expectation.reason);
      report_.remarks.insert(fmt::format("{}: its values were not judged, as it is {}: {}", name,
                                         oracle::tier_name(expectation.tier), expectation.reason));
    }
    for (const auto& [symptom, group] : ledger.failures) add_finding(path, trial, symptom, group);
    ledger.failures.clear();
    books_.ledgers[{spec.op(), spec.type()}].append(std::move(ledger));
    return {};
  }

  void add_finding(const std::filesystem::path& path, const cases::Trial& trial,
                   const Symptom& symptom, const FailureGroup& group) {
    Finding finding = finding_of(trial, group.first_outcome);
    set_reproducer(finding, path, settings_);
    if (shrinks_) {
      Finding shrunk = shrink_one(trial, symptom, group, target_, settings_);
      if (const Status saved = save_reproducer(shrunk, settings_)) {
        finding = std::move(shrunk);
      } else {
        report_.errors.insert(saved.error());
      }
    }
    finding.source = path.string();
    finding.smallest = {};  // It is in a file now, and a corpus can be large.
    report_.findings.push_back(std::move(finding));
  }

  const RunSettings& settings_;
  bool is_recorded_;
  bool shrinks_;
  ExecTarget target_;
  Books books_;
  Report report_;
};

}  // namespace

Result<Report> replay(std::span<const std::string> paths, bool shrinks,
                      const RunSettings& settings) {
  return Replay(shrinks, settings).run(paths);
}

}  // namespace litecheck::harness
