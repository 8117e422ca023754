#include "harness/commands/stale_entries.h"

#include "cases/generate/steering.h"
#include "harness/commands/batch.h"
#include "harness/report/report.h"

namespace litecheck::harness {
namespace {

// An index has the entry's number above these bits.
constexpr int kPositionBits = 32;

}  // namespace

Result<Trial> aimed_case(const cases::Series& series, uint64_t index, const RunSettings& settings) {
  const uint64_t entry = (index - kFirstAimedIndex) >> kPositionBits;
  cases::Conditions conditions = settings.known[entry].conditions;
  conditions.append_range(*settings.where.conditions_for(series.op, series.type));
  cases::Series fresh = series;
  fresh.seed = combine_seeds({series.seed, kFirstAimedIndex});
  return cases::generate_meeting(fresh, index % (uint64_t{1} << kPositionBits), conditions);
}

void try_stale_entries(const cases::Series& series, uint64_t count, Results& results,
                       Tester& tester, const RunSettings& settings) {
  const KernelPin pin(tester.target(), settings.kernel);
  std::vector<cases::Spec> passes;
  for (size_t i = 0; i < settings.known.size(); ++i) {
    const KnownFailure& entry = settings.known[i];
    if (entry.op != series.op || entry.type != series.type || !entry.pattern.empty() ||
        results.known_hits.contains(i))
      continue;
    if (passes.empty()) {
      passes.assign_range(results.passes | std::views::transform([&](uint64_t index) {
                            return cases::describe(case_at(series, index, settings).value());
                          }));
    }
    if (std::cmp_less(
            std::ranges::count_if(passes, [&](const auto& one) { return entry.describes(one); }),
            KnownReport::kPassesUntilStale))
      continue;
    for (uint64_t position = 0;
         position < count && settings.has_time_for_cases(results.tally.failed > 0); ++position) {
      const uint64_t index = kFirstAimedIndex + (uint64_t{i} << kPositionBits) + position;
      const Result<Trial> trial = aimed_case(series, index, settings);
      if (!trial) break;
      const TestResult result = tester.test(*trial);
      if (result.outcome.kind == Outcome::Kind::kNotRun) return;
      const bool is_failure = result.judgement.verdict == Verdict::kFailed ||
                              (result.judgement.verdict == Verdict::kRefused &&
                               (settings.refusals_fail || entry.kind == FailureKind::kRefused));
      if (!is_failure) continue;
      results.book(index, *trial, result, settings);
      if (results.known_hits.contains(i) || takes_target_down(result.judgement.symptom.kind)) break;
    }
  }
}

}  // namespace litecheck::harness
