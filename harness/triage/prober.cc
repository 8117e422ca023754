#include "harness/triage/prober.h"

#include <ranges>

#include "harness/triage/error_size.h"

namespace litecheck::harness {
namespace {

// How many variants may take the target down, for one set of failures.
constexpr int kMaxRestarts = 300;
constexpr int kMaxTimeouts = 60;

// A fault that is always off by about as much leaves a plateau among the sizes of the errors. If
// others lie far above one, returns a size between them.
std::optional<double> error_plateau(const std::vector<FailedCase>& failures) {
  std::vector<double> sizes;
  for (const FailedCase& failure : failures) {
    // Any wrong float tends to be off by about its own size.
    if (failure.error.share > 0) return std::nullopt;
    if (failure.is_gross) sizes.push_back(failure.error.amount());
  }
  std::ranges::sort(sizes);
  const auto up_to = [&](double size) {
    return static_cast<double>(std::ranges::upper_bound(sizes, size) - sizes.begin());
  };
  const double all = up_to(HUGE_VAL);
  for (const double top : sizes) {
    const double level = up_to(top) - up_to(top / 1.6);
    if (level >= std::max(0.15 * all, 8.0) && 8 * (up_to(2 * top) - up_to(top)) <= level &&
        all - up_to(2 * top) >= std::max(0.02 * all, 5.0))
      return 1.5 * top;
  }
  return std::nullopt;
}

bool have_same_knobs(const cases::Spec& a, const cases::Spec& b) {
  return std::ranges::equal(a.entries(), b.entries(), [](const auto& one, const auto& other) {
    return !one.parameter->is_knob() || one == other;
  });
}

}  // namespace

TestResult test_variant(const Trial& trial, const FailureSet& failures, Tester& tester,
                        Seconds timeout) {
  const std::optional<BufferLayout>& layout = failures.group.first.outcome.layout;
  TestResult result = tester.test(trial, {.layout = layout, .timeout = timeout});
  if (!layout || result.judgement.shows(failures.symptom)) return result;
  return tester.test(trial, {.timeout = timeout});
}

Prober::Prober(const FailureSet& failures, Tester& tester, const RunSettings& settings)
    : failures_(failures),
      tester_(tester),
      settings_(settings),
      timeout_(settings.target.timeout),
      plateau_(error_plateau(failures.group.cases)) {
  if (!settings.shrinks || settings.is_out_of_time()) return;
  // Shrinking a hang would take all day at the full timeout. The result is confirmed at that. Other
  // faults too have variants that take seconds, as where a wild shape is filled.
  const bool is_timed = is_about_hangs() || (failures.series && !settings.pace->is_slow());
  if (is_timed)
    timeout_ = std::min(timeout_, std::max({timeout_ / 20, Seconds{0.2}, 3 * usual_time()}));
}

bool Prober::is_spent() {
  return restarts_ >= kMaxRestarts || timeouts_ >= kMaxTimeouts || !budget_.allows_a_run();
}

ErrorSize Prober::error_of(const cases::Spec& spec) const {
  const auto found = std::ranges::find(errors_, spec, &Error::spec);
  return found == errors_.end() ? ErrorSize{} : found->size;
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
  if (is_spent()) return kUnknown;
  const cases::Spec spec = cases::describe(trial);
  if (!is_worth_running(trial, spec)) return kUnknown;
  // A new process may have work of its own to do first.
  const bool is_warm = is_about_hangs() || tester_.target().is_up();
  const TestResult result =
      test_variant(trial, failures_, tester_, is_warm ? timeout_ : settings_.target.timeout);
  const auto& [outcome, judgement] = result;
  if (judgement.is_right()) return kPasses;
  if (judgement.verdict == Verdict::kNotJudged || outcome.kind == Outcome::Kind::kNotTried)
    return kUnknown;
  const FailureKind kind = judgement.symptom.kind;
  if (kind == FailureKind::kTimeout) {
    timeouts_ += is_about_hangs() ? 1 : timeout_ < settings_.target.timeout ? 4 : 12;
  } else {
    restarts_ += takes_target_down(kind);
  }
  if (judgement.shows(failures_.symptom)) {
    if (is_excused(settings_.known, trial, result)) return kUnknown;
    const ErrorSize error = error_size(trial, result);
    errors_.push_back({spec, error});
    return is_gross(judgement.is_gross, error) ? kFailsGrossly : kFailsSubtly;
  }
  if (takes_target_down(kind)) other_breakdowns_.push_back(spec);
  // Its two calls were judged, and one was right.
  if (failures_.symptom.kind == FailureKind::kMismatch && kind == FailureKind::kMemoryDependent &&
      outcome.kind == Outcome::Kind::kDone)
    return kPasses;
  // A wrong value still shows that the target stayed up. A refusal has not reached the fault.
  const bool has_stayed_up = !takes_target_down(kind) && kind != FailureKind::kRefused;
  return takes_target_down(failures_.symptom.kind) && has_stayed_up ? kPasses : kUnknown;
}

// The longest of a few, so that a slow target's healthy variants are not taken for hangs, and nor
// is the time that a sanitizer takes for its report.
Seconds Prober::usual_time() {
  std::vector<uint64_t> indices(std::from_range, failures_.passes | std::views::take(3));
  if (!is_about_hangs())
    indices.push_back(std::ranges::min(failures_.group.cases, {}, &FailedCase::input_values).index);
  Seconds longest{0};
  if (!tester_.start()) return longest;
  for (const uint64_t index : indices) {
    const Trial trial = failures_.recreate(index);
    const auto start = std::chrono::steady_clock::now();
    tester_.test(trial);
    longest = std::max<Seconds>(longest, std::chrono::steady_clock::now() - start);
  }
  return longest;
}

bool Prober::is_worth_running(const Trial& trial, const cases::Spec& spec) const {
  const oracle::Tier tier = trial.expectation.tier;
  if (!oracle::has_one_answer(tier)) {
    const FailureKind kind = failures_.symptom.kind;
    const bool needs_an_answer = kind == FailureKind::kMismatch || kind == FailureKind::kShape ||
                                 kind == FailureKind::kRefused || kind == FailureKind::kInexact;
    if (needs_an_answer || !failures_.tiers.contains(tier)) return false;
  }
  if (!settings_.where.admits(spec)) return false;
  // Other values seldom get past such a crash, and each try is paid for from the allowance.
  if (std::ranges::count_if(other_breakdowns_, std::bind_front(have_same_knobs, std::cref(spec))) >=
      2)
    return false;
  // A new failure must not shrink into a known one. Under a cap, only its result can tell.
  return std::ranges::none_of(settings_.known, [&](const KnownFailure& entry) {
    return entry.excuses(spec, failures_.symptom.kind, HUGE_VAL);
  });
}

}  // namespace litecheck::harness
