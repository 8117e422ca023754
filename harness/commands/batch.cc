#include "harness/commands/batch.h"

#include "cases/generate/steering.h"
#include "cases/generate/ties.h"
#include "harness/commands/bundler.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kMaxFailures = 5000;
// Each is a search that has run to its end.
constexpr uint64_t kMaxUnmade = 20;
// A worker does not watch the clock, so under --time it gets only so many cases at once.
constexpr uint64_t kTimedWorkerCases = 32;

struct RestartAllowance {
  uint64_t restarts;
  uint64_t timeouts;
};
constexpr RestartAllowance kAllowance{40, 5};
constexpr RestartAllowance kAllowanceWithoutAnAnswer{12, 3};
// In each batch, for each known-failures entry.
constexpr RestartAllowance kAllowanceWhenKnown{5, 1};

// Whether the batch should skip what a known crash or hang describes. An entry that describes much
// more than its fault gets the larger allowance, as skipping would leave good cases unchecked.
bool is_spent(const KnownFailure& entry, uint64_t hits, uint64_t described) {
  if (!takes_target_down(entry.kind)) return false;
  const RestartAllowance allowance = 4 * hits > 3 * described ? kAllowanceWhenKnown : kAllowance;
  return hits >= (entry.kind == FailureKind::kTimeout ? allowance.timeouts : allowance.restarts);
}

Result<Trial> usual_case(const cases::Series& series, uint64_t index, const RunSettings& settings) {
  const Result<cases::Conditions>& conditions =
      settings.where.conditions_for(series.op, series.type);
  LITECHECK_TRY(conditions);
  return cases::generate_meeting(series, index, *conditions);
}

class BatchRun {
 public:
  BatchRun(const Batch& batch, std::vector<cases::Conditions> avoided, Tester& tester,
           const RunSettings& settings)
      : batch_(batch),
        avoided_(std::move(avoided)),
        tester_(tester),
        settings_(settings),
        has_known_hazards_(std::ranges::any_of(
            settings.known, std::bind_front(&BatchRun::is_known_to_go_down, this))),
        described_(settings.known.size()),
        retired_(settings.known.size()),
        bundler_(batch, tester, settings, std::bind_front(&BatchRun::may_share_a_model, this)) {}

  Result<Results> run() && {
    bool uses_worker = suits_a_worker();
    const bool was_slow = settings_.pace->is_slow();
    while (position_ < batch_.count && !reason_to_stop(results_) &&
           settings_.pace->is_slow() == was_slow &&
           settings_.has_time_for_cases(results_.tally.failed > 0)) {
      std::optional<Outcome> seen;
      if (uses_worker) uses_worker = run_up_to_a_failure(seen);
      if (position_ == batch_.count) break;
      const uint64_t index = batch_.index(position_);
      auto [trial, result] = bundler_.take(position_++);
      if (!trial && is_limited()) {
        ++results_.unmade;
        continue;
      }
      // One case that cannot be made must not take the results of the others with it.
      if (!trial && results_.tally.cases > 0) {
        ++results_.tally.skipped;
        continue;
      }
      LITECHECK_TRY(trial);
      if (seen && tester_.declaration().host == Declaration::Host::kPluginWorker)
        seen->layout = layout_for(trial->graph);
      if (seen) result = {*seen, judge(*trial, *seen)};
      if (!test(index, *trial, std::move(result))) break;
    }
    return std::move(results_);
  }

 private:
  [[nodiscard]] bool is_limited() const {
    return settings_.where.limits(batch_.series.op, batch_.series.type);
  }

  [[nodiscard]] bool is_known_to_go_down(const KnownFailure& entry) const {
    return entry.op == batch_.series.op && entry.type == batch_.series.type &&
           takes_target_down(entry.kind);
  }

  // Whether any case may have to be skipped.
  [[nodiscard]] bool has_hazards() const { return has_known_hazards_ || !avoided_.empty(); }

  [[nodiscard]] bool is_avoided(const cases::Spec& spec) const {
    return std::ranges::any_of(avoided_,
                               [&](const auto& one) { return cases::all_hold(one, spec); });
  }

  [[nodiscard]] bool may_share_a_model(const Trial& trial) const {
    if (!has_hazards()) return true;
    const cases::Spec spec = cases::describe(trial);
    return !is_avoided(spec) &&
           std::ranges::none_of(settings_.known, [&](const KnownFailure& entry) {
             return is_known_to_go_down(entry) && entry.describes(spec);
           });
  }

  // A worker knows neither conditions nor rules.
  [[nodiscard]] bool suits_a_worker() const {
    const bool is_worker = settings_.target.origin == TargetChoice::Origin::kBuiltIn ||
                           tester_.declaration().host == Declaration::Host::kPluginWorker;
    return is_worker && !settings_.is_matched() && !is_limited() && !has_hazards();
  }

  // Returns whether the worker could do it.
  bool run_up_to_a_failure(std::optional<Outcome>& failure) {
    if (const Result<Trial> first = cases::generate(batch_.series, batch_.index(position_)))
      tester_.note_case(*first);
    Batch rest = batch_.from(position_);
    if (settings_.time) rest.count = std::min(rest.count, kTimedWorkerCases);
    std::optional<WorkerRun> run = run_in_worker(tester_.target(), rest, settings_.target.timeout);
    if (!run) return false;
    results_.tally += run->tally;
    results_.coverage |= run->coverage;
    for (uint64_t right = 0; right < run->right; ++right)
      results_.book_pass(batch_.index(position_++));
    failure = std::move(run->next);
    return true;
  }

  // Runs the case, unless its result has been `seen`. Returns whether the batch can go on.
  bool test(uint64_t index, const Trial& trial, std::optional<TestResult> seen) {
    std::optional<cases::Spec> spec;
    if (has_hazards()) spec = cases::describe(trial);
    if (spec && is_avoided(*spec)) {
      ++results_.tally.skipped;
      return true;
    }
    const TestResult result = seen ? std::move(*seen) : tester_.test(trial);
    if (result.outcome.kind == Outcome::Kind::kNotRun) return false;
    results_.book(index, trial, result, settings_);
    if (result.judgement.verdict == Verdict::kPassed)
      results_.coverage.add(trial, batch_.series.type);
    if (!spec) return true;
    if (result.outcome.kind == Outcome::Kind::kDone)
      retire_damaged_process(*spec, result.judgement);
    avoid_spent_entries(*spec);
    return true;
  }

  // A wrong answer where a crash is known may come from the same stray write. The process would
  // then go down in some later case, which no entry describes.
  void retire_damaged_process(const cases::Spec& spec, const Judgement& judgement) {
    for (size_t i = 0; i < settings_.known.size(); ++i) {
      const KnownFailure& entry = settings_.known[i];
      if (entry.kind != FailureKind::kCrash || !entry.describes(spec)) continue;
      // Once the entry has shown itself, so may an answer that happens to be right.
      if (judgement.verdict != Verdict::kFailed && retired_[i] == 0) continue;
      ++retired_[i];
      if (!tester_.target().renew()) std::ignore = tester_.target().stop();
      return;
    }
  }

  void avoid_spent_entries(const cases::Spec& spec) {
    for (size_t i = 0; i < settings_.known.size(); ++i) {
      const KnownFailure& entry = settings_.known[i];
      if (!entry.describes(spec)) continue;
      const auto hits = results_.known_hits.find(i);
      ++described_[i];
      const uint64_t restarts =
          retired_[i] + (hits == results_.known_hits.end() ? 0 : hits->second);
      if (is_spent(entry, restarts, described_[i])) avoided_.push_back(entry.conditions);
    }
  }

  const Batch& batch_;
  std::vector<cases::Conditions> avoided_;
  Tester& tester_;
  const RunSettings& settings_;
  bool has_known_hazards_;
  // For each known failure, the cases that it describes.
  std::vector<uint64_t> described_;
  // And those after which the process was ended.
  std::vector<uint64_t> retired_;
  Bundler bundler_;
  uint64_t position_ = 0;
  Results results_;
};

}  // namespace

Result<Trial> case_near_ties(const cases::Series& series, uint64_t index,
                             const RunSettings& settings) {
  Result<Trial> trial = cases::generate_near_ties(series, index, settings.rule);
  if (!trial || !settings.where.limits(series.op, series.type) ||
      settings.where.admits(cases::describe(*trial)))
    return trial;
  return usual_case(series, index, settings);
}

Result<Trial> case_at(const cases::Series& series, uint64_t index, const RunSettings& settings) {
  // By a hash, so that every shard has both kinds.
  const bool aims_at_ties = settings.is_matched() && Random(index).below(2) == 0;
  return aims_at_ties ? case_near_ties(series, index, settings)
                      : usual_case(series, index, settings);
}

std::optional<std::string> reason_to_stop(const Results& results) {
  const Tally& tally = results.tally;
  if (results.unmade >= kMaxUnmade && results.unmade > tally.cases)
    return "cases that meet the conditions are too hard to find";
  if (tally.failed == 0) return std::nullopt;
  const bool has_answered = tally.checked + tally.refused + tally.fell_back > 0;
  const RestartAllowance allowance = has_answered ? kAllowance : kAllowanceWithoutAnAnswer;
  const uint64_t restarts = results.count(FailureKind::kCrash) +
                            results.count(FailureKind::kProtocol) +
                            results.count(FailureKind::kOverrun);
  const uint64_t timeouts = results.count(FailureKind::kTimeout);
  if (restarts >= allowance.restarts)
    return std::format("{} crashes, overruns or garbled replies", restarts);
  if (timeouts >= allowance.timeouts) return std::format("{} timeouts", timeouts);
  if (tally.failed >= kMaxFailures) return std::format("{} failures", tally.failed);
  return std::nullopt;
}

Result<Results> run_batch(const Batch& batch, const std::vector<cases::Conditions>& avoided,
                          Tester& tester, const RunSettings& settings) {
  const KernelPin pin(tester.target(), settings.kernel);
  return BatchRun(batch, avoided, tester, settings).run();
}

}  // namespace litecheck::harness
