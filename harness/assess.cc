#include "harness/assess.h"

#include <cmath>

#include "cases/case_text.h"
#include "harness/targets/exec_target.h"
#include "model/text.h"
#include "oracle/judge.h"

namespace litecheck::harness {
namespace {

Failure described(FailureKind kind, const std::string& detail) {
  return {{kind, without_numbers(detail)}, detail};
}

Failure memory_fault(FailureKind kind, const std::string& detail) {
  return {{kind, detail.substr(0, detail.find(':'))}, detail};
}

Status check_shapes(const oracle::Expectation& expectation, const Outcome& outcome) {
  LITECHECK_REQUIRE(outcome.outputs.size() == expectation.outputs.size(), "got {} outputs, not {}",
                    outcome.outputs.size(), expectation.outputs.size());
  for (size_t i = 0; i < outcome.outputs.size(); ++i) {
    const oracle::ExpectedOutput& expected = expectation.outputs[i];
    LITECHECK_REQUIRE(outcome.shapes[i] == expected.shape, "output {} has shape {}, not {}", i,
                      shape_text(outcome.shapes[i]), shape_text(expected.shape));
    const size_t bytes = expected.exact.size() * element_size(expected.type);
    LITECHECK_REQUIRE(outcome.outputs[i].size() == bytes, "output {} has {} bytes, not {}", i,
                      outcome.outputs[i].size(), bytes);
  }
  return {};
}

std::optional<Failure> judge_answer(const oracle::Expectation& expectation, const Outcome& outcome,
                                    Tally& tally) {
  if (expectation.tier == oracle::Tier::kExtreme) return std::nullopt;
  if (expectation.tier == oracle::Tier::kMalformed) {
    return described(FailureKind::kAccepted, "it ran a model in which " + expectation.reason);
  }
  if (const Status shapes = check_shapes(expectation, outcome); !shapes) {
    return Failure{{FailureKind::kShape}, shapes.error()};
  }
  for (const oracle::ExpectedOutput& output : expectation.outputs)
    tally.values += output.exact.size();
  tally.saturated = expectation.saturated;
  const oracle::Verdict verdict = oracle::judge(expectation, outcome.outputs);
  const double tenths =
      std::ceil(10 * std::min(oracle::largest_error(expectation, outcome.outputs), 1.0));
  ++tally.spread[verdict.wrong > 0 ? tally.spread.size() - 1 : static_cast<size_t>(tenths)];
  tally.compared = outcome.deviation.has_value();
  if (outcome.deviation && !outcome.deviation->empty())
    return Failure{{FailureKind::kInexact}, *outcome.deviation, /*is_gross=*/false};
  if (verdict.wrong == 0) return std::nullopt;
  return Failure{
      {FailureKind::kMismatch}, cases::mismatch_text(expectation, verdict), verdict.is_gross};
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  for (const auto count :
       {&Tally::cases, &Tally::checked, &Tally::values, &Tally::saturated, &Tally::refused,
        &Tally::failed, &Tally::known, &Tally::skipped, &Tally::compared, &Tally::unanswered}) {
    this->*count += other.*count;
  }
  for (size_t i = 0; i < tiers.size(); ++i) tiers[i] += other.tiers[i];
  for (size_t i = 0; i < spread.size(); ++i) spread[i] += other.spread[i];
  return *this;
}

Assessment assess(const cases::Trial& trial, const Outcome& outcome) {
  const oracle::Expectation& expectation = trial.expectation;
  Assessment assessment{.tally = {.cases = 1}};
  switch (outcome.kind) {
    case Outcome::Kind::kDone:
      assessment.failure = judge_answer(expectation, outcome, assessment.tally);
      break;
    case Outcome::Kind::kRefused:
      if (!oracle::has_one_answer(expectation.tier)) break;
      [[fallthrough]];
    case Outcome::Kind::kNotTried:
      return {{.cases = 1, .refused = 1, .unanswered = oracle::has_one_answer(expectation.tier)},
              described(FailureKind::kRefused, outcome.detail)};
    case Outcome::Kind::kCrash: {
      const std::string signature = outcome.detail + without_numbers(diagnosis(outcome.log));
      return {assessment.tally, Failure{{FailureKind::kCrash, signature}, outcome.detail}};
    }
    case Outcome::Kind::kOverrun:
      return {assessment.tally, memory_fault(FailureKind::kOverrun, outcome.detail)};
    case Outcome::Kind::kUnwritten:
      return {assessment.tally, memory_fault(FailureKind::kUnwritten, outcome.detail)};
    case Outcome::Kind::kChangedInput:
      return {assessment.tally, memory_fault(FailureKind::kChangedInput, outcome.detail)};
    case Outcome::Kind::kMemoryDependent:
      return {assessment.tally, memory_fault(FailureKind::kMemoryDependent, outcome.detail)};
    case Outcome::Kind::kTimeout:
      return {assessment.tally, Failure{{FailureKind::kTimeout}, outcome.detail}};
    default:
      return {assessment.tally, Failure{{FailureKind::kProtocol}, outcome.detail}};
  }
  assessment.tally.checked = 1;
  assessment.tally.tiers[static_cast<size_t>(expectation.tier)] = 1;
  return assessment;
}

}  // namespace litecheck::harness
