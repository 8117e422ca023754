#include "harness/judge/tally.h"

#include <cmath>

namespace litecheck::harness {

void Tally::add(const Trial& trial, const TestResult& result) {
  const oracle::Expectation& expectation = trial.expectation;
  const Judgement& judgement = result.judgement;
  ++cases;
  refused += judgement.verdict == Verdict::kRefused;
  fell_back += result.outcome.fell_back;
  if (!judgement.is_checked) return;
  ++checked;
  ++tiers[static_cast<size_t>(expectation.tier)];
  compared += judgement.is_compared;
  if (!judgement.error) return;
  for (const oracle::ExpectedOutput& output : expectation.outputs) values += output.exact.size();
  saturated += expectation.saturated;
  const bool is_outside =
      judgement.verdict == Verdict::kFailed && judgement.symptom.kind == FailureKind::kMismatch;
  ++spread[is_outside ? spread.size() - 1
                      : static_cast<size_t>(std::ceil(10 * std::fmin(*judgement.error, 1.0)))];
}

Tally& Tally::operator+=(const Tally& other) {
  for (const auto count :
       {&Tally::cases, &Tally::checked, &Tally::values, &Tally::saturated, &Tally::refused,
        &Tally::fell_back, &Tally::failed, &Tally::known, &Tally::skipped, &Tally::compared}) {
    this->*count += other.*count;
  }
  for (size_t i = 0; i < tiers.size(); ++i) tiers[i] += other.tiers[i];
  for (size_t i = 0; i < spread.size(); ++i) spread[i] += other.spread[i];
  return *this;
}

}  // namespace litecheck::harness
