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

std::optional<size_t> find_known(const KnownFailures& known, const cases::Trial& trial,
                                 FailureKind kind) {
  if (known.empty()) return std::nullopt;
  const cases::Spec spec = cases::describe(trial);
  for (size_t i = 0; i < known.size(); ++i) {
    if (known[i].kind == kind && known[i].describes(spec)) return i;
  }
  return std::nullopt;
}

}  // namespace

std::optional<size_t> Ledger::book(uint64_t index, const cases::Trial& trial, Outcome outcome,
                                   const RunSettings& settings) {
  const auto [counts, failure] = assess(trial, outcome);
  tally += counts;
  if (!failure) {
    book_pass(index);
    return std::nullopt;
  }
  const Symptom& symptom = failure->symptom;
  if (symptom.kind == FailureKind::kRefused) {
    add_refusal(refusals, symptom.signature, {failure->detail, 1});
    if (!settings.refusals_fail) return std::nullopt;
  }
  const std::optional<size_t> entry = find_known(settings.known, trial, symptom.kind);
  if (entry) {
    ++tally.known;
    ++known_hits[*entry];
  } else {
    ++tally.failed;
    const auto [group, is_new] =
        failures.try_emplace(symptom, FailureGroup{{}, std::move(outcome)});
    group->second.cases.push_back({index, trial.expectation.tier, failure->is_gross});
  }
  return entry;
}

void Ledger::book_pass(uint64_t index) {
  if (passes.size() < kMaxPasses) passes.push_back(index);
}

void Ledger::append(Ledger later) {
  tally += later.tally;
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
