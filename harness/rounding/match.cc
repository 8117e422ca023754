#include "harness/rounding/match.h"

#include <cmath>

#include "harness/assess.h"
#include "model/text.h"
#include "oracle/judge.h"

namespace litecheck::harness {
namespace {

bool is_right(const cases::Trial& trial, const Outcome& outcome) {
  return outcome.kind == Outcome::Kind::kDone && oracle::has_one_answer(trial.expectation.tier) &&
         !assess(trial, outcome).failure;
}

std::optional<cases::Trial> comparable(const Model& model, const Outcome& outcome) {
  if (outcome.kind != Outcome::Kind::kDone || model.operators.size() != 1) return std::nullopt;
  cases::Trial trial = cases::make_trial(model);
  if (!is_right(trial, outcome) || trial.expectation.outputs[0].type == DataType::FLOAT32)
    return std::nullopt;
  return trial;
}

void compare(std::string_view name, const oracle::Expectation& real,
             const oracle::Expectation& exact, Outcome& outcome) {
  const oracle::Verdict verdict = oracle::judge(exact, outcome.outputs);
  outcome.deviation = "";
  if (verdict.wrong == 0) return;
  for (const oracle::ExpectedOutput& output : exact.outputs) {
    std::vector<double> values = to_doubles(output.type, outcome.outputs[outcome.wanted.size()]);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = std::clamp(values[i], output.allowed(i).low, output.allowed(i).high);
    outcome.wanted.push_back(from_doubles(output.type, values));
  }
  outcome.deviation = fmt::format(
      "output {} element {}: got {:.0f}, where {} gives {:.0f} (real value {:.9g})", verdict.output,
      verdict.index, verdict.got, name, exact.outputs[verdict.output].allowed(verdict.index).low,
      real.outputs[verdict.output].exact[verdict.index]);
}

}  // namespace

void compare_with_rule(oracle::RoundingRule rule, const Model& model, Outcome& outcome) {
  const std::optional<cases::Trial> trial = comparable(model, outcome);
  if (!trial) return;
  const Node node(model);
  rule = oracle::as_built(rule, node);
  if (const auto exact = oracle::expect_exactly(rule, node, trial->expectation)) {
    compare("the rule " + oracle::rule_name(rule), trial->expectation, *exact, outcome);
  }
}

void compare_with_peer(std::string_view name, const std::function<Outcome()>& run_peer,
                       const Model& model, Outcome& outcome) {
  const std::optional<cases::Trial> trial = comparable(model, outcome);
  if (!trial) return;
  const Outcome peer = run_peer();
  if (!is_right(*trial, peer)) return;
  compare(printable_line(name), trial->expectation, allowing_only(trial->expectation, peer.outputs),
          outcome);
}

oracle::Expectation allowing_only(oracle::Expectation expectation,
                                  std::span<const Buffer> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    oracle::ExpectedOutput& output = expectation.outputs[i];
    output.exact = to_doubles(output.type, outputs[i]);
    std::ranges::fill(output.bounds, 0);
    output.floor = {-HUGE_VAL, -HUGE_VAL};
    output.ceiling = {HUGE_VAL, HUGE_VAL};
  }
  return expectation;
}

}  // namespace litecheck::harness
