#include "harness/judge/match.h"

#include <cmath>
#include <ranges>
#include <utility>

#include "oracle/compare.h"

namespace litecheck::harness {

bool can_be_matched(const Trial& trial, const Judgement& judgement) {
  return judgement.verdict == Verdict::kPassed && oracle::has_one_answer(trial.expectation.tier) &&
         std::ranges::none_of(trial.expectation.outputs, is_float, &oracle::ExpectedOutput::type);
}

void match_answer(std::string_view name, std::span<const Buffer> wanted, const Trial& trial,
                  TestResult& result) {
  Judgement& judgement = result.judgement;
  if (judgement.verdict != Verdict::kPassed) return;
  judgement.is_compared = true;
  const oracle::Expectation exact = allowing_only(trial.expectation, wanted);
  const Outcome* moved = result.outcome.moved.get();
  for (const Outcome* outcome : {&std::as_const(result.outcome), moved}) {
    if (outcome == nullptr) continue;
    const auto [wrong, output, index, is_gross, error] = oracle::compare(exact, outcome->outputs);
    if (wrong == 0) continue;
    const oracle::ExpectedOutput& real = trial.expectation.outputs[output];
    judgement.verdict = Verdict::kFailed;
    judgement.symptom = {FailureKind::kInexact};
    judgement.is_gross = false;
    judgement.wanted.assign(wanted.begin(), wanted.end());
    judgement.detail =
        std::format("output {} element {}: got {}{}, where {} gives {} (real value {:.9g})", output,
                    index, element_text(real.type, outcome->outputs[output], index),
                    outcome == moved ? " once its buffers moved" : "", name,
                    element_text(real.type, wanted[output], index), real.exact[index]);
    return;
  }
}

void match_wanted_entry(const Case& test, const Trial& trial, TestResult& result) {
  const std::vector<Buffer> wanted = gather_outputs(test, &Invocation::wanted);
  if (!wanted.empty() && oracle::has_one_answer(trial.expectation.tier))
    match_answer("its litecheck/wanted entry", wanted, trial, result);
}

void match_rule(oracle::RoundingRule rule, const Trial& trial, TestResult& result) {
  if (!can_be_matched(trial, result.judgement) || !trial.graph.later_feeds.empty() ||
      trial.graph.operators.size() != 1)
    return;
  rule = oracle::as_built(rule, trial.node());
  const std::optional<oracle::Expectation> exact =
      oracle::expect_exactly(rule, trial.node(), trial.expectation);
  if (!exact) return;
  // Where an activation's limit falls on a tie, either code is the rule's.
  const oracle::ExpectedOutput& output = exact->outputs[0];
  std::vector<double> values = to_doubles(output.type, result.outcome.outputs[0]);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = std::clamp(values[i], output.allowed(i).low, output.allowed(i).high);
  match_answer("the rule " + oracle::rule_name(rule), std::array{from_doubles(output.type, values)},
               trial, result);
}

void allow_only_wanted(const Case& test, oracle::Expectation& expectation) {
  const std::vector<Buffer> wanted = gather_outputs(test, &Invocation::wanted);
  if (!wanted.empty() && oracle::has_one_answer(expectation.tier))
    expectation = allowing_only(std::move(expectation), wanted);
}

oracle::Expectation allowing_only(oracle::Expectation expectation,
                                  std::span<const Buffer> outputs) {
  expectation.given = nullptr;
  for (auto [output, bytes] : std::views::zip(expectation.outputs, outputs)) {
    output.exact = to_doubles(output.type, bytes);
    std::ranges::fill(output.bounds, 0);
    output.floor = {-HUGE_VAL, -HUGE_VAL};
    output.ceiling = {HUGE_VAL, HUGE_VAL};
    output.bytes = bytes;
  }
  expectation.given = nullptr;
  return expectation;
}

}  // namespace litecheck::harness
