#include "harness/commands/aimed_cases.h"

#include "cases/generate/steering.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kCasesForEachAim = 120;
// They are all kept until the run ends.
constexpr uint64_t kMaxAimedBytes = 16 << 10;
// Bounds that were fitted to fewer failures than this are likely to be too tight.
constexpr uint64_t kEnoughFailures = 40;
// Each costs a restart.
constexpr int kMaxRestartsForEachAim = 6;

// For a bound on a magnitude: the limit of a band just beyond it, where a draw seldom lands.
std::optional<cases::Condition> band_beyond(const cases::Condition& bound) {
  using enum cases::Condition::Relation;
  if (bound.modulus != 0 || bound.value <= 0 || bound.relation == kEqual ||
      bound.relation == kNotEqual)
    return std::nullopt;
  const bool is_lower = bound.relation == kGreater || bound.relation == kAtLeast;
  return cases::Condition{bound.parameter, is_lower ? kAtLeast : kAtMost,
                          is_lower ? bound.value / 4 : bound.value * 4};
}

}  // namespace

Results AimedCases::run_around(const TriagedFinding& triaged, const cases::Series& series,
                               Tester& tester, const RunSettings& settings) {
  const KernelPin pin(tester.target(), settings.kernel);
  Results results;
  if (triaged.finding.count < kEnoughFailures)
    run_aim(triaged.conditions, series, tester, settings, results);
  for (size_t i = 0; i < triaged.conditions.size(); ++i) {
    cases::Conditions aim = triaged.conditions;
    aim[i] = aim[i].negated();
    run_aim(aim, series, tester, settings, results);
    if (const std::optional<cases::Condition> band = band_beyond(triaged.conditions[i])) {
      aim.push_back(*band);
      run_aim(aim, series, tester, settings, results);
    }
  }
  return results;
}

void AimedCases::run_aim(cases::Conditions aim, const cases::Series& series, Tester& tester,
                         const RunSettings& settings, Results& results) {
  aim.append_range(*settings.where.conditions_for(series.op, series.type));
  if (std::ranges::contains(aims_, aim) || !cases::check_attainable(aim, series.type)) return;
  aims_.push_back(aim);
  cases::Series fresh = series;
  fresh.seed = combine_seeds({series.seed, kFirstIndex, aims_.size()});
  fresh.max_bytes = std::min(series.max_bytes, kMaxAimedBytes);
  cases::SearchBudget budget;
  int restarts = 0;
  for (uint64_t position = 0; position < kCasesForEachAim; ++position) {
    if (restarts >= kMaxRestartsForEachAim || !settings.has_time_for_cases(/*has_failures=*/true))
      return;
    Result<Trial> trial = cases::generate_meeting(fresh, position, aim, budget);
    if (!trial) return;
    const TestResult result = tester.test(*trial);
    if (result.outcome.kind == Outcome::Kind::kNotRun) return;
    const Results::Booking booking =
        results.book(kFirstIndex + kept_.size(), *trial, result, settings);
    if (booking == Results::Booking::kNewFailure || result.judgement.is_right())
      kept_.push_back(std::move(trial->graph));
    const FailureKind kind = result.judgement.symptom.kind;
    if (result.judgement.verdict == Verdict::kFailed && takes_target_down(kind))
      restarts += kind == FailureKind::kTimeout ? kMaxRestartsForEachAim : 1;
  }
}

}  // namespace litecheck::harness
