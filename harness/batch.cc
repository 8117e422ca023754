#include "harness/batch.h"

#include "cases/ties.h"
#include "harness/interrupt.h"

namespace litecheck::harness {
namespace {

constexpr uint64_t kMaxFailures = 5000;

struct Allowance {
  uint64_t restarts;
  uint64_t timeouts;
};
constexpr Allowance kAllowance{40, 5};
constexpr Allowance kAllowanceWithoutAnAnswer{12, 3};
// In each batch, for each known-failures entry.
constexpr Allowance kAllowanceWhenKnown{5, 1};

// A batch takes well under a second, so a worker that is silent for this long has hung.
constexpr Seconds kLeastScreeningTime{5};

// Whether the batch should skip what a known crash or hang describes. An entry that describes much
// more than its fault gets the larger allowance, as skipping would leave good cases unchecked.
bool is_spent(const KnownFailure& entry, uint64_t hits, uint64_t described) {
  if (!takes_target_down(entry.kind)) return false;
  const Allowance allowance = 4 * hits > 3 * described ? kAllowanceWhenKnown : kAllowance;
  return hits >= (entry.kind == FailureKind::kTimeout ? allowance.timeouts : allowance.restarts);
}

Result<Ledger> run_one_by_one(const cases::Series& series, const std::vector<uint64_t>& indices,
                              std::vector<cases::Conditions> avoided, ExecTarget& target,
                              const RunSettings& settings, Ledger ledger = {}) {
  std::vector<uint64_t> described(settings.known.size());
  for (const uint64_t index : indices) {
    const Result<cases::Trial> trial = case_at(series, index, settings.target);
    LITECHECK_TRY(trial);
    const bool needs_spec = !avoided.empty() || !settings.known.empty();
    const cases::Spec spec =
        needs_spec ? cases::describe(*trial) : cases::Spec(series.op, series.type);
    if (std::ranges::any_of(avoided, [&](const auto& one) { return cases::all_hold(one, spec); })) {
      ++ledger.tally.skipped;
      continue;
    }
    Outcome outcome = target.run(trial->model);
    if (outcome.kind == Outcome::Kind::kNotRun) break;
    const Tally before = ledger.tally;
    ledger.book(index, *trial, std::move(outcome), settings);
    const bool has_passed = ledger.tally.checked > before.checked &&
                            ledger.tally.failed == before.failed &&
                            ledger.tally.known == before.known;
    if (has_passed) ledger.coverage.add(*trial);
    if (reason_to_stop(ledger)) break;
    for (size_t i = 0; i < settings.known.size(); ++i) {
      const KnownFailure& entry = settings.known[i];
      if (!entry.describes(spec)) continue;
      const auto hits = ledger.known_hits.find(i);
      ++described[i];
      if (hits != ledger.known_hits.end() && is_spent(entry, hits->second, described[i])) {
        avoided.push_back(entry.conditions);
      }
    }
  }
  return ledger;
}

// What went wrong in the worker counts even if no single case repeats it.
Result<Ledger> book_if_unrepeated(Result<Ledger> ledger, const cases::Series& series,
                                  uint64_t index, Outcome seen, const RunSettings& settings) {
  LITECHECK_TRY(ledger);
  const Tally before = ledger->tally;
  if (before.failed + before.known + before.refused > 0) return ledger;
  const Result<cases::Trial> trial = case_at(series, index, settings.target);
  LITECHECK_TRY(trial);
  ledger->book(index, *trial, std::move(seen), settings);
  ledger->tally.cases = before.cases;
  return ledger;
}

}  // namespace

Result<cases::Trial> case_at(const cases::Series& series, uint64_t index,
                             const TargetChoice& target) {
  // By a hash, so that every shard has both kinds.
  const bool aims_at_ties = target.is_matched() && cases::Random(index).below(2) == 0;
  return aims_at_ties ? cases::generate_near_ties(series, index, target.rule)
                      : cases::generate(series, index);
}

std::optional<std::string> reason_to_stop(const Ledger& ledger) {
  const Tally& tally = ledger.tally;
  if (tally.failed == 0) return std::nullopt;
  const bool has_answered = tally.checked + tally.refused > 0;
  const Allowance allowance = has_answered ? kAllowance : kAllowanceWithoutAnAnswer;
  const uint64_t restarts = ledger.count(FailureKind::kCrash) +
                            ledger.count(FailureKind::kProtocol) +
                            ledger.count(FailureKind::kOverrun);
  const uint64_t timeouts = ledger.count(FailureKind::kTimeout);
  if (restarts >= allowance.restarts)
    return fmt::format("{} crashes, overruns or garbled replies", restarts);
  if (timeouts >= allowance.timeouts) return fmt::format("{} timeouts", timeouts);
  if (tally.failed >= kMaxFailures) return fmt::format("{} failures", tally.failed);
  return std::nullopt;
}

Result<Ledger> run_batch(const Batch& batch, const std::vector<cases::Conditions>& avoided,
                         ExecTarget& target, const RunSettings& settings) {
  std::vector<uint64_t> indices(batch.count);
  for (uint64_t position = 0; position < batch.count; ++position) {
    indices[position] = batch.index(position);
  }
  const bool screens = settings.target.origin == TargetChoice::Origin::kBuiltIn ||
                       target.declaration().host == Declaration::Host::kPluginWorker;
  if (!screens || settings.target.is_matched() || !avoided.empty()) {
    return run_one_by_one(batch.series, indices, avoided, target, settings);
  }

  std::expected<Screening, Outcome> screening =
      request_screening(target, batch, std::max(settings.target.timeout, kLeastScreeningTime));
  if (!screening) {
    Result<Ledger> ledger = run_one_by_one(batch.series, indices, avoided, target, settings);
    if (screening.error().kind != Outcome::Kind::kCrash) return ledger;
    screening.error().detail +=
        fmt::format(" somewhere in the {} cases from this one on", batch.count);
    return book_if_unrepeated(std::move(ledger), batch.series, batch.first,
                              std::move(screening.error()), settings);
  }
  const std::vector<uint64_t>& suspects = screening->suspect_indices;
  Ledger passed;
  passed.tally = screening->tally;
  passed.coverage = screening->coverage;
  for (const uint64_t index : indices) {
    if (!std::ranges::binary_search(suspects, index)) passed.book_pass(index);
  }
  if (suspects.empty()) return passed;
  Result<Ledger> ledger =
      run_one_by_one(batch.series, suspects, avoided, target, settings, std::move(passed));
  if (is_interrupted()) return ledger;
  return book_if_unrepeated(std::move(ledger), batch.series, suspects.front(),
                            {.kind = Outcome::Kind::kGarbled,
                             .detail = "this case failed in its batch, and passed when run again"},
                            settings);
}

}  // namespace litecheck::harness
