#include "harness/triage/results.h"

#include "cases/generate/build.h"
#include "harness/triage/error_size.h"

namespace litecheck::harness {
namespace {

constexpr size_t kMaxPasses = 2000;
// A target that words each refusal differently must not fill the memory.
constexpr size_t kMaxRefusalReasons = 50;
// Nor may it be shrunk once for each wording. This is for each kind, in one op and type.
constexpr ptrdiff_t kMaxSignatures = 6;

void add_refusal(std::map<std::string, Refusal>& refusals, const std::string& signature,
                 const Refusal& refusal) {
  const bool has_room = refusals.size() < kMaxRefusalReasons || refusals.contains(signature);
  const std::string other = "other reasons";
  const auto [entry, is_new] = refusals.try_emplace(has_room ? signature : other,
                                                    Refusal{has_room ? refusal.reason : other});
  entry->second.count += refusal.count;
}

FailureGroup& group_for(std::map<Symptom, FailureGroup>& groups, Symptom symptom,
                        const TestResult& first) {
  const auto is_of_kind = [&](const auto& group) { return group.first.kind == symptom.kind; };
  if (!groups.contains(symptom) && std::ranges::count_if(groups, is_of_kind) >= kMaxSignatures)
    symptom.signature = Symptom::kAnyOther;
  if (!groups.contains(symptom)) groups.emplace(symptom, FailureGroup{{}, first});
  return groups.at(symptom);
}

// Every entry that describes it is credited, so that none of two that overlap seems stale.
bool credit_known(const KnownFailures& known, const oracle::Trial& trial, FailureKind kind,
                  double error, std::map<size_t, uint64_t>& hits) {
  if (known.empty()) return false;
  const cases::Spec spec = cases::describe(trial);
  bool is_known = false;
  for (size_t i = 0; i < known.size(); ++i) {
    if (!known[i].excuses(spec, kind, error)) continue;
    is_known = true;
    ++hits[i];
  }
  return is_known;
}

}  // namespace

Results::Booking Results::book(uint64_t index, const Trial& trial, const TestResult& result,
                               const RunSettings& settings) {
  const Judgement& judgement = result.judgement;
  tally.add(trial, result);
  if (judgement.is_right()) book_pass(index);
  if (judgement.verdict != Verdict::kFailed && judgement.verdict != Verdict::kRefused)
    return Booking::kNoFailure;
  const Symptom& symptom = judgement.symptom;
  const ErrorSize error = error_size(trial, result);
  const bool is_known =
      credit_known(settings.known, trial, symptom.kind, error.amount(), known_hits);
  if (judgement.verdict == Verdict::kRefused) {
    add_refusal(refusals, symptom.signature, {judgement.detail, 1});
    if (!settings.refusals_fail || result.outcome.kind == Outcome::Kind::kNotTried)
      return Booking::kNoFailure;
  }
  ++(is_known ? tally.known : tally.failed);
  if (is_known) return Booking::kKnownFailure;
  group_for(failures, symptom, result)
      .cases.push_back({index, trial.expectation.tier, judgement.is_gross, error,
                        cases::input_values(trial.graph)});
  return Booking::kNewFailure;
}

void Results::book_pass(uint64_t index) {
  if (passes.size() < kMaxPasses) passes.push_back(index);
}

void Results::append(const Results& later) {
  tally += later.tally;
  coverage |= later.coverage;
  unmade += later.unmade;
  for (const auto& [symptom, group] : later.failures)
    group_for(failures, symptom, group.first).cases.append_range(group.cases);
  for (const auto& [signature, refusal] : later.refusals) add_refusal(refusals, signature, refusal);
  for (const auto& [entry, hits] : later.known_hits) known_hits[entry] += hits;
  for (const uint64_t index : later.passes) book_pass(index);
}

uint64_t Results::count(FailureKind kind) const {
  uint64_t total = 0;
  for (const auto& [symptom, group] : failures) {
    if (symptom.kind == kind) total += group.cases.size();
  }
  return total;
}

}  // namespace litecheck::harness
