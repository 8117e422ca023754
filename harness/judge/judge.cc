#include "harness/judge/judge.h"

#include "model/log_text.h"
#include "model/text.h"
#include "oracle/compare.h"

namespace litecheck::harness {
namespace {

using Kind = Outcome::Kind;

Judgement failed(FailureKind kind, std::string signature, std::string detail) {
  return {Verdict::kFailed, {kind, std::move(signature)}, std::move(detail)};
}

// Up to a colon, the detail is alike for all such cases.
Judgement memory_fault(FailureKind kind, const std::string& detail) {
  return failed(kind, detail.substr(0, detail.find(':')), detail);
}

Judgement refused(const std::string& reason) {
  return {Verdict::kRefused, {FailureKind::kRefused, without_numbers(reason)}, reason};
}

Status check_shapes(const oracle::Expectation& expectation, const Outcome& outcome) {
  LITECHECK_REQUIRE(outcome.outputs.size() == expectation.outputs.size(), "got {} outputs, not {}",
                    outcome.outputs.size(), expectation.outputs.size());
  for (size_t i = 0; i < outcome.outputs.size(); ++i) {
    const oracle::ExpectedOutput& expected = expectation.outputs[i];
    LITECHECK_REQUIRE(outcome.shapes[i] == expected.shape, "output {} has shape {}, not {}", i,
                      shape_text(outcome.shapes[i]), shape_text(expected.shape));
    const size_t bytes = expected.exact.size() * value_size(expected.type);
    LITECHECK_REQUIRE(outcome.outputs[i].size() == bytes, "output {} has {} bytes, not {}", i,
                      outcome.outputs[i].size(), bytes);
  }
  return {};
}

Judgement judge_values(const oracle::Expectation& expectation, const Outcome& outcome) {
  if (const Status shapes = check_shapes(expectation, outcome); !shapes)
    return failed(FailureKind::kShape, "", shapes.error());
  const oracle::Comparison comparison = oracle::compare(expectation, outcome.outputs);
  Judgement judgement{Verdict::kPassed};
  if (comparison.wrong > 0) {
    judgement =
        failed(FailureKind::kMismatch, "", oracle::mismatch_text(expectation, outcome.outputs));
    judgement.is_gross = comparison.is_gross;
  }
  judgement.error = comparison.error;
  return judgement;
}

// A kernel may round or add up differently on an aligned path, so both results can be right.
Judgement judge_both_calls(const oracle::Expectation& expectation, const Outcome& outcome) {
  Judgement aligned = judge_values(expectation, outcome);
  if (!outcome.moved) return aligned;
  if (outcome.moved->kind == Kind::kRefused) {
    if (!aligned.is_right()) return aligned;
    return refused("only once its buffers moved, as it declares that they may: " +
                   outcome.moved->detail);
  }
  const Judgement moved = judge_values(expectation, *outcome.moved);
  if (aligned.is_right() == moved.is_right()) return aligned;
  return memory_fault(
      FailureKind::kMemoryDependent,
      std::format("it is {} with aligned, separate buffers, and {} once they move: {}",
                  aligned.is_right() ? "right" : "wrong", moved.is_right() ? "right" : "wrong",
                  (moved.is_right() ? aligned : moved).detail));
}

Judgement judge_answer(const oracle::Expectation& expectation, const Outcome& outcome) {
  if (oracle::has_one_answer(expectation.tier)) return judge_both_calls(expectation, outcome);
  if (expectation.tier == oracle::Tier::kExtreme) return {Verdict::kPassed};
  const std::string detail = "it ran a model in which " + expectation.reason;
  return failed(FailureKind::kAccepted, without_numbers(detail), detail);
}

constexpr std::string_view kOutput = "output ";

}  // namespace

std::optional<size_t> output_named(std::string_view detail) {
  if (!detail.starts_with(kOutput)) return std::nullopt;
  return parse_number<size_t>(
      detail.substr(kOutput.size(), detail.find(' ', kOutput.size()) - kOutput.size()));
}

void name_the_step(const Subgraph& graph, std::string& detail) {
  const std::optional<size_t> number = output_named(detail);
  if (graph.later_feeds.empty() || !number) return;
  detail =
      std::format("step {}: output {}{}", *number / graph.outputs.size(),
                  *number % graph.outputs.size(), detail.substr(detail.find(' ', kOutput.size())));
}

Outcome recorded_outcome(const Trial& trial, std::vector<Buffer> outputs) {
  Outcome outcome{.kind = Outcome::Kind::kDone, .outputs = std::move(outputs)};
  for (const oracle::ExpectedOutput& output : trial.expectation.outputs)
    outcome.shapes.push_back(output.shape);
  outcome.shapes.resize(outcome.outputs.size());
  return outcome;
}

Judgement judge_breakdown(const Outcome& outcome) {
  const std::string& detail = outcome.detail;
  switch (outcome.kind) {
    case Kind::kCrash:
      return failed(FailureKind::kCrash, detail + without_numbers(diagnosis(outcome.log)), detail);
    case Kind::kTimeout:
      return failed(FailureKind::kTimeout, "", detail);
    case Kind::kGarbled:
      return failed(FailureKind::kProtocol, "", detail);
    case Kind::kOverrun:
      return memory_fault(FailureKind::kOverrun, detail);
    case Kind::kUnwritten:
      return memory_fault(FailureKind::kUnwritten, detail);
    case Kind::kChangedInput:
      return memory_fault(FailureKind::kChangedInput, detail);
    case Kind::kMemoryDependent:
      return memory_fault(FailureKind::kMemoryDependent, detail);
    case Kind::kNotTried:
    case Kind::kRefused:
      return refused(detail);
    case Kind::kNotRun:
    case Kind::kDone:
      break;
  }
  return not_judged("the run was cut short");
}

Judgement judge(const Trial& trial, const Outcome& outcome) {
  if (outcome.kind == Kind::kRefused && !oracle::has_one_answer(trial.expectation.tier))
    return {.verdict = Verdict::kPassed, .is_checked = true};
  if (outcome.kind != Kind::kDone) return judge_breakdown(outcome);
  Judgement judgement = judge_answer(trial.expectation, outcome);
  name_the_step(trial.graph, judgement.detail);
  judgement.is_checked = !outcome.fell_back && judgement.verdict != Verdict::kRefused;
  if (outcome.fell_back && judgement.is_right()) {
    judgement.verdict = Verdict::kFellBack;
    judgement.detail = "the target handed it to other kernels";
  }
  return judgement;
}

}  // namespace litecheck::harness
