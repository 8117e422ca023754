#include "harness/triage/error_size.h"

#include <cmath>

#include "oracle/compare.h"

namespace litecheck::harness {
namespace {

constexpr ErrorSize kUnbounded{.is_unbounded = true};

bool has_expected_sizes(const oracle::Expectation& expectation, std::span<const Buffer> outputs) {
  return std::ranges::equal(
      expectation.outputs, outputs, [](const oracle::ExpectedOutput& expected, const Buffer& got) {
        return got.size() == expected.exact.size() * element_size(expected.type);
      });
}

ErrorSize size_in_output(const oracle::ExpectedOutput& expected, const Buffer& output) {
  ErrorSize size;
  const std::vector<double> values = to_doubles(expected.type, output);
  for (size_t i = 0; i < values.size(); ++i) {
    if (oracle::allows(expected, output, i)) continue;
    const auto [low, high] = oracle::allowed_values(expected, i);
    const double excess = std::max(low - values[i], values[i] - high);
    const double amount = is_float(expected.type) ? excess / std::abs(expected.exact[i]) : excess;
    if (is_exact(expected.type) || !std::isfinite(amount) || amount <= 0) {
      size |= kUnbounded;
    } else {
      size |= is_float(expected.type) ? ErrorSize{.share = amount} : ErrorSize{.steps = amount};
    }
  }
  return size;
}

ErrorSize size_in_outputs(const oracle::Expectation& expectation, std::span<const Buffer> outputs) {
  if (!has_expected_sizes(expectation, outputs)) return kUnbounded;
  if (expectation.given) return size_in_outputs(expectation.given(outputs), outputs);
  ErrorSize size;
  for (size_t i = 0; i < outputs.size(); ++i)
    size |= size_in_output(expectation.outputs[i], outputs[i]);
  return size;
}

}  // namespace

ErrorSize error_size(const oracle::Trial& trial, const TestResult& result) {
  if (result.judgement.symptom.kind != FailureKind::kMismatch) return kUnbounded;
  ErrorSize size = size_in_outputs(trial.expectation, result.outcome.outputs);
  if (const auto& moved = result.outcome.moved; moved && moved->kind == Outcome::Kind::kDone)
    size |= size_in_outputs(trial.expectation, moved->outputs);
  // What is wrong may lie elsewhere than in these outputs, and no cap may excuse it unseen.
  return size.amount() > 0 ? size : kUnbounded;
}

}  // namespace litecheck::harness
