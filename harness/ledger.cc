#include "harness/ledger.h"

namespace litecheck::harness {
namespace {

constexpr size_t kMaxPasses = 2000;
// A target that words each refusal differently must not fill the memory.
constexpr size_t kMaxRefusalReasons = 50;

void add_refusal(std::map<std::string, Refusal>& refusals, const std::string& signature,
                 const Refusal& refusal) {
  const bool has_room = refusals.size() < kMaxRefusalReasons || refusals.contains(signature);
  const std::string other = "other reasons";
  const auto [entry, is_new] = refusals.try_emplace(has_room ? signature : other,
                                                    Refusal{has_room ? refusal.reason : other});
  entry->second.count += refusal.count;
}

// Every entry that describes it is credited, so that none of two that overlap seems stale.
bool credit_known(const KnownFailures& known, const cases::Trial& trial, FailureKind kind,
                  std::map<size_t, uint64_t>& hits) {
  if (known.empty()) return false;
  const cases::Spec spec = cases::describe(trial);
  bool is_known = false;
  for (size_t i = 0; i < known.size(); ++i) {
    if (known[i].kind != kind || !known[i].describes(spec)) continue;
    is_known = true;
    ++hits[i];
  }
  return is_known;
}

}  // namespace

void Ledger::book(uint64_t index, const cases::Trial& trial, Outcome outcome,
                  const RunSettings& settings) {
  const auto [counts, failure] = assess(trial, outcome);
  tally += counts;
  if (!failure) return book_pass(index);
  const Symptom& symptom = failure->symptom;
  const bool is_known = credit_known(settings.known, trial, symptom.kind, known_hits);
  if (symptom.kind == FailureKind::kRefused) {
    add_refusal(refusals, symptom.signature, {failure->detail, 1});
    if (!settings.refusals_fail || outcome.kind == Outcome::Kind::kNotTried) return;
  }
  ++(is_known ? tally.known : tally.failed);
  if (is_known) return;
  const auto [group, is_new] = failures.try_emplace(symptom, FailureGroup{{}, std::move(outcome)});
  group->second.cases.push_back({index, trial.expectation.tier, failure->is_gross});
}

void Ledger::book_pass(uint64_t index) {
  if (passes.size() < kMaxPasses) passes.push_back(index);
}

void Ledger::append(Ledger later) {
  tally += later.tally;
  coverage |= later.coverage;
  failures.merge(later.failures);
  for (const auto& [symptom, group] : later.failures) {
    std::ranges::copy(group.cases, std::back_inserter(failures.at(symptom).cases));
  }
  for (const auto& [signature, refusal] : later.refusals) add_refusal(refusals, signature, refusal);
  for (const auto& [entry, hits] : later.known_hits) known_hits[entry] += hits;
  for (const uint64_t index : later.passes) book_pass(index);
}

uint64_t Ledger::count(FailureKind kind) const {
  uint64_t total = 0;
  for (const auto& [symptom, group] : failures) {
    if (symptom.kind == kind) total += group.cases.size();
  }
  return total;
}

}  // namespace litecheck::harness
