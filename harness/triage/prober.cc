#include "harness/triage/prober.h"

#include <ranges>

namespace litecheck::harness {
namespace {

// How many variants may take the target down, for one set of failures.
constexpr int kMaxRestarts = 300;
constexpr int kMaxTimeouts = 60;

}  // namespace

TestResult test_variant(const Trial& trial, const FailureSet& failures, Tester& tester,
                        Seconds timeout) {
  const std::optional<BufferLayout>& layout = failures.group.first.outcome.layout;
  TestResult result = tester.test(trial, {.layout = layout, .timeout = timeout});
  if (!layout || result.judgement.shows(failures.symptom)) return result;
  return tester.test(trial, {.timeout = timeout});
}

Prober::Prober(const FailureSet& failures, Tester& tester, const RunSettings& settings,
               ShrinkBudget& budget)
    : failures_(failures),
      tester_(tester),
      settings_(settings),
      budget_(budget),
      timeout_(settings.target.timeout) {
  // Shrinking a hang would take all day at the full timeout. The result is confirmed at that.
  if (is_about_hangs())
    timeout_ = std::min(timeout_, std::max({timeout_ / 20, Seconds{0.2}, 3 * time_to_pass()}));
}

cases::VariantResult Prober::operator()(const Trial& trial) {
  for (const auto& [graph, answer] : answers_) {
    if (graph == trial.graph) return answer;
  }
  const cases::VariantResult answer = run(trial);
  if (settings_.pace->is_slow() && answer != cases::VariantResult::kUnknown)
    answers_.emplace_back(trial.graph, answer);
  return answer;
}

cases::VariantResult Prober::run(const Trial& trial) {
  using enum cases::VariantResult;
  if (restarts_ >= kMaxRestarts || timeouts_ >= kMaxTimeouts || !budget_.allows_a_run() ||
      !is_worth_running(trial))
    return kUnknown;
  const TestResult result = test_variant(trial, failures_, tester_, timeout_);
  const auto& [outcome, judgement] = result;
  if (judgement.is_right()) return kPasses;
  if (judgement.verdict == Verdict::kNotJudged || outcome.kind == Outcome::Kind::kNotTried)
    return kUnknown;
  const FailureKind kind = judgement.symptom.kind;
  if (kind == FailureKind::kTimeout) {
    timeouts_ += is_about_hangs() ? 1 : 12;
  } else {
    restarts_ += takes_target_down(kind);
  }
  if (judgement.shows(failures_.symptom)) {
    if (is_excused(settings_.known, trial, result)) return kUnknown;
    return judgement.is_gross ? kFailsGrossly : kFailsSubtly;
  }
  // A refusal or a wrong value still shows that the target stayed up.
  return takes_target_down(failures_.symptom.kind) && !takes_target_down(kind) ? kPasses : kUnknown;
}

// The longest of a few, so that a slow target's healthy variants are not taken for hangs.
Seconds Prober::time_to_pass() {
  Seconds longest{0};
  if (!tester_.start()) return longest;
  for (const uint64_t index : failures_.passes | std::views::take(3)) {
    const Trial trial = failures_.recreate(index);
    const auto start = std::chrono::steady_clock::now();
    tester_.test(trial);
    longest = std::max<Seconds>(longest, std::chrono::steady_clock::now() - start);
  }
  return longest;
}

bool Prober::is_worth_running(const Trial& trial) const {
  const oracle::Tier tier = trial.expectation.tier;
  if (!oracle::has_one_answer(tier)) {
    const FailureKind kind = failures_.symptom.kind;
    const bool needs_an_answer = kind == FailureKind::kMismatch || kind == FailureKind::kShape ||
                                 kind == FailureKind::kRefused || kind == FailureKind::kInexact;
    if (needs_an_answer || !failures_.tiers.contains(tier)) return false;
  }
  const cases::Spec spec = cases::describe(trial);
  if (!settings_.where.admits(spec)) return false;
  // A new failure must not shrink into a known one. Under a cap, only its result can tell.
  return std::ranges::none_of(settings_.known, [&](const KnownFailure& entry) {
    return entry.excuses(spec, failures_.symptom.kind, HUGE_VAL);
  });
}

}  // namespace litecheck::harness
