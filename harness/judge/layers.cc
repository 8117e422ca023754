#include "harness/judge/layers.h"

#include <cmath>
#include <ranges>

#include "oracle/values.h"

namespace litecheck::harness {
namespace {

struct Difference {
  // In steps; for floats, as a share of the largest magnitude.
  double largest = 0;
  double share = 0;
};

Difference difference(DataType type, const Buffer& a, const Buffer& b) {
  if (a == b) return {};
  const std::vector<double> first = to_doubles(type, a);
  const std::vector<double> second = to_doubles(type, b);
  Difference result;
  for (size_t i = 0; i < first.size(); ++i) {
    if (first[i] == second[i] || (std::isnan(first[i]) && std::isnan(second[i]))) continue;
    const double gap = std::abs(first[i] - second[i]);
    result.largest = std::isnan(gap) ? INFINITY : std::max(result.largest, gap);
    result.share += 1 / static_cast<double>(first.size());
  }
  if (is_float(type) && result.largest > 0)
    result.largest /= std::max(oracle::largest_magnitude(first), 0x1p-126);
  return result;
}

void store(Subgraph& graph, size_t layer, std::span<const Buffer> values) {
  for (const auto& [index, value] : std::views::zip(graph.operators[layer].outputs, values))
    graph.tensor(index).data = value;
}

// An extreme layer's answer has not been looked at.
bool has_declared_sizes(const Subgraph& graph, const Outcome& outcome) {
  return outcome.kind == Outcome::Kind::kDone &&
         std::ranges::equal(graph.outputs, outcome.outputs, [&](int32_t index, const Buffer& data) {
           return graph.tensor(index).byte_size() == data.size();
         });
}

}  // namespace

LayerJudge::LayerJudge(Subgraph graph, const oracle::Criteria& criteria, Hooks hooks)
    : criteria_(criteria),
      hooks_(std::move(hooks)),
      clean_(std::move(graph)),
      chained_(clean_),
      is_generated_(clean_.tensors.size()) {}

LayerJudgement LayerJudge::judge_layer(size_t index) {
  const Operator& op = clean_.operators[index];
  LayerJudgement layer;
  layer.has_generated_operands = std::ranges::any_of(op.inputs, [&](int32_t one) {
    return one != kAbsent && is_generated_[static_cast<size_t>(one)];
  });
  for (const int32_t output : op.outputs)
    is_generated_[static_cast<size_t>(output)] = layer.has_generated_operands;
  if (!chain_layer(index, layer)) restart_chain(index);
  return layer;
}

// Returns whether the target's results are in the chain.
bool LayerJudge::chain_layer(size_t index, LayerJudgement& layer) {
  const Operator& op = clean_.operators[index];
  const Trial trial = oracle::make_trial(cut_out(clean_, index), criteria_);
  const auto is_variable = [&](int32_t one) {
    return one != kAbsent && clean_.tensor(one).is_variable;
  };
  // Only well-formed layers are sent to the target.
  if (!trial.expectation.is_valid() || std::ranges::any_of(op.inputs, is_variable)) {
    layer.reason = trial.expectation.is_valid() ? "it reads a variable" : trial.expectation.reason;
    return false;
  }
  const auto test = [&](const Trial& one) {
    TestResult result = hooks_.test(index, one);
    const Judgement& judgement = result.judgement;
    layer.verdict = judgement.verdict;
    layer.reason = judgement.verdict == Verdict::kFailed ? "" : judgement.detail;
    if (judgement.verdict == Verdict::kRefused)
      layer.reason = "the target refused it: " + layer.reason;
    if (judgement.is_right() && !oracle::has_one_answer(one.expectation.tier)) {
      layer.verdict = Verdict::kNotJudged;
      layer.reason = "it has no agreed answer: " + one.expectation.reason;
    }
    layer.error = std::max(layer.error, judgement.error.value_or(0));
    const bool has_results =
        judgement.verdict != Verdict::kFailed && has_declared_sizes(one.graph, result.outcome);
    return has_results ? std::optional(std::move(result.outcome.outputs)) : std::nullopt;
  };

  std::optional<std::vector<Buffer>> results = test(trial);
  if (hooks_.run_clean) {
    // An infinity or a NaN would leave every later layer without an answer too.
    if (!oracle::has_one_answer(trial.expectation.tier) && is_float(trial.node().output().type))
      return false;
    const Result<std::vector<Buffer>> clean = hooks_.run_clean(trial.graph);
    if (!clean) return false;
    store(clean_, index, *clean);
    // Then on the target's own earlier outputs. Until those differ, that has been done.
    if (Subgraph drifted = cut_out(chained_, index); results && drifted != trial.graph)
      results = test(oracle::make_trial(std::move(drifted), criteria_));
  }
  if (!results) return false;
  store(chained_, index, *results);
  if (!hooks_.run_clean) store(clean_, index, *results);
  const Tensor& output = clean_.tensor(op.outputs[0]);
  const Difference drift = difference(output.type, output.data, results->front());
  layer.drift = drift.largest;
  layer.drifted_share = drift.share;
  return true;
}

// The chain goes on from clean values, so that drift is of legal rounding alone.
void LayerJudge::restart_chain(size_t index) {
  has_every_result_ = false;
  for (const int32_t output : clean_.operators[index].outputs) {
    if (clean_.tensor(output).data.empty() && hooks_.stand_in && !hooks_.stand_in(clean_, output))
      is_generated_[static_cast<size_t>(output)] = true;
    chained_.tensor(output).data = clean_.tensor(output).data;
  }
}

Status LayerJudge::check_agreement(const Outcome& whole, double float_share) const {
  LITECHECK_REQUIRE(has_declared_sizes(chained_, whole), "its outputs have other sizes");
  for (size_t i = 0; i < whole.outputs.size(); ++i) {
    const Tensor& chained = chained_.tensor(chained_.outputs[i]);
    LITECHECK_REQUIRE(whole.shapes[i] == chained.shape, "output {} has shape {}, not {}", i,
                      shape_text(whole.shapes[i]), shape_text(chained.shape));
    if (whole.outputs[i] == chained.data) continue;
    LITECHECK_REQUIRE(has_values(chained.type), "output {} differs", i);
    const Difference gap = difference(chained.type, chained.data, whole.outputs[i]);
    LITECHECK_REQUIRE(is_float(chained.type) && gap.largest <= float_share,
                      "{:.3g}% of output {} differs, by up to {:.3g}", 100 * gap.share, i,
                      gap.largest);
  }
  return {};
}

Judgement LayerJudge::judge_whole(const Outcome& whole, double float_share) const {
  for (const Outcome* outcome : {&whole, whole.moved.get()}) {
    if (outcome == nullptr) continue;
    if (outcome->kind != Outcome::Kind::kDone) return judge_breakdown(*outcome);
    if (const Status agrees = check_agreement(*outcome, float_share); !agrees)
      return {Verdict::kFailed, {FailureKind::kWholeModel}, agrees.error()};
  }
  if (whole.fell_back) return {Verdict::kFellBack, {}, "the target handed it to other kernels"};
  return {Verdict::kPassed};
}

}  // namespace litecheck::harness
