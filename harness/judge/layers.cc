#include "harness/judge/layers.h"

#include <cmath>
#include <ranges>

#include "oracle/magnitude.h"
#include "oracle/workload.h"

namespace litecheck::harness {
namespace {

// A loop may make far more calls than a target could be sent.
constexpr size_t kMaxTestedCalls = 2000;

struct Difference {
  // In steps; for floats, as a share of their common magnitude.
  double largest = 0;
  double share = 0;
};

Difference difference(DataType type, const Feed& a, const Feed& b) {
  if (a == b) return {};
  if (!has_values(type) || a.data.size() != b.data.size()) return {INFINITY, 1};
  const std::vector<double> first = to_doubles(type, a.data);
  const std::vector<double> second = to_doubles(type, b.data);
  Difference result;
  const double magnitude = std::max(oracle::common_magnitude(first), 0x1p-126);
  for (size_t i = 0; i < first.size(); ++i) {
    if (first[i] == second[i] || (std::isnan(first[i]) && std::isnan(second[i]))) continue;
    const double gap = std::abs(first[i] - second[i]) /
                       (is_float(type) ? std::max(magnitude, std::abs(first[i])) : 1);
    result.largest = std::isnan(gap) ? INFINITY : std::max(result.largest, gap);
    result.share += 1 / static_cast<double>(first.size());
  }

  return result;
}

// Those of its last invocation, if they have the layer's sizes. An extreme layer's answer has not
// been looked at.
std::optional<std::vector<Feed>> latest_outputs(const Subgraph& layer,
                                                std::span<const Buffer> all) {
  if (all.size() != layer.outputs.size() * layer.invocation_count()) return std::nullopt;
  std::vector<Feed> feeds;
  for (const auto& [index, data] : std::views::zip(layer.outputs, all.last(layer.outputs.size()))) {
    if (layer.tensor(index).byte_size() != data.size()) return std::nullopt;
    feeds.push_back({layer.tensor(index).shape, data});
  }
  return feeds;
}

bool is_finite(DataType type, const Feed& feed) {
  return !is_float(type) || std::ranges::all_of(to_doubles(type, feed.data),
                                                [](double value) { return std::isfinite(value); });
}

// A failure outweighs a call without a verdict, and that a pass.
void add_verdict(LayerJudgement& layer, Verdict verdict, std::string reason) {
  if (layer.verdict == Verdict::kFailed ||
      (layer.verdict != Verdict::kPassed && verdict != Verdict::kFailed))
    return;
  layer.verdict = verdict;
  layer.reason = verdict == Verdict::kFailed ? "" : std::move(reason);
}

Status check_agreement(const Chain& chain, const Outcome& whole, double float_share) {
  LITECHECK_REQUIRE(whole.outputs.size() == chain.outputs.size(), "it gave {} outputs, not {}",
                    whole.outputs.size(), chain.outputs.size());
  for (size_t i = 0; i < whole.outputs.size(); ++i) {
    const Value& chained = chain.outputs[i];
    LITECHECK_REQUIRE(whole.shapes[i] == chained.feed.shape, "output {} has shape {}, not {}", i,
                      shape_text(whole.shapes[i]), shape_text(chained.feed.shape));
    LITECHECK_REQUIRE(whole.outputs[i].size() == chained.feed.data.size(),
                      "output {} has another size", i);
    const Buffer data =
        Buffer::make<uint8_t>(chained.feed.data.size(), [&](std::span<uint8_t> bytes) {
          std::ranges::copy(whole.outputs[i].bytes(), bytes.begin());
          const size_t size = value_size(chained.type);
          for (const size_t element : chain.unspecified[i])
            std::ranges::copy(chained.feed.data.bytes().subspan(element * size, size),
                              bytes.subspan(element * size).begin());
        });
    if (data == chained.feed.data) continue;
    const Difference gap = difference(chained.type, chained.feed, {whole.shapes[i], data});
    LITECHECK_REQUIRE(is_float(chained.type) && gap.largest <= float_share,
                      "output {} differs in {:.3g}% of its values, by up to {:.3g}", i,
                      100 * gap.share, gap.largest);
  }
  return {};
}

}  // namespace

LayerJudge::LayerJudge(const Model& model, const oracle::Criteria& criteria,
                       const WalkLimits& limits, Hooks hooks)
    : model_(model), criteria_(criteria), limits_(limits), hooks_(std::move(hooks)) {}

Result<Chain> LayerJudge::walk(size_t subgraph, std::span<const std::vector<Feed>> invocations) {
  chain_ = {};
  clean_history_.emplace(model_);
  target_history_.emplace(model_);
  Walker::Hooks hooks{.compute = std::bind_front(&LayerJudge::compute, this),
                      .decide = [this](const Value& condition, size_t passes) -> Result<bool> {
                        // Made-up data says nothing of when a loop ends.
                        if (!condition.is_generated) return Walker::is_true(condition);
                        break_chain("a condition is not known");
                        return passes == 0;
                      },
                      .ran = [this](Place place) { chain_.control_ops.insert(place); }};
  if (hooks_.stand_in) {
    hooks.stand_in = [this](Place place) {
      break_chain("a variable is read before it has a value");
      return stand_in(Node(model_.subgraphs[place.subgraph], place.op).output());
    };
  }
  Walker walker(model_, limits_, std::move(hooks));
  for (const std::vector<Feed>& feeds : invocations) {
    const Result<Values> outputs =
        walker.invoke(subgraph, values_of(model_.subgraphs[subgraph], feeds));
    LITECHECK_REQUIRE(outputs || !walker.has_met_limit(), "{}", outputs.error());
    if (!outputs) {
      chain_.gap = outputs.error();
      ++chain_.stand_ins;
      break;
    }
    chain_.outputs.append_range(*outputs);
    for (const int32_t index : model_.subgraphs[subgraph].outputs)
      chain_.unspecified.push_back(unspecified_[{subgraph, index}]);
  }
  return std::move(chain_);
}

void LayerJudge::break_chain(std::string why) {
  if (chain_.gap.empty()) chain_.gap = std::move(why);
}

// They are those for which the oracle goes along with any nonsense.
void LayerJudge::note_unspecified(Place place, const Trial& trial) {
  constexpr double kNonsense = -12345;
  std::vector<Buffer> shown;
  shown.reserve(trial.expectation.outputs.size());
  for (const oracle::ExpectedOutput& output : trial.expectation.outputs)
    shown.push_back(from_doubles(output.type, std::vector(output.exact.size(), kNonsense)));
  const oracle::Expectation expectation = trial.expectation.given(shown);
  const std::vector<int32_t>& written =
      model_.subgraphs[place.subgraph].operators[place.op].outputs;
  for (const auto& [index, output] :
       std::views::zip(written, std::span(expectation.outputs).last(written.size()))) {
    std::vector<size_t>& elements = unspecified_[{place.subgraph, index}];
    elements.clear();
    for (size_t i = 0; i < output.bounds.size(); ++i) {
      if (output.exact[i] == kNonsense) elements.push_back(i);
    }
  }
}

Value LayerJudge::stand_in(const Tensor& tensor) {
  ++chain_.stand_ins;
  Value value = Value::of({tensor.shape, hooks_.stand_in(tensor)}, tensor.type);
  value.is_generated = true;
  return value;
}

Result<Values> LayerJudge::compute(Place place, OperandValues operands) {
  LayerJudgement& judgement =
      layers_.try_emplace(place, LayerJudgement{Verdict::kPassed}).first->second;
  const Node node(model_.subgraphs[place.subgraph], place.op);
  bool has_drifted = false;
  for (const Value* operand : operands) {
    judgement.has_generated_operands |= operand != nullptr && operand->is_generated;
    has_drifted |= operand != nullptr && operand->feed != operand->shadow;
  }
  ++calls_[place];
  Answer answer = call(place, bound_layer(model_, place, operands, &Value::shadow), *clean_history_,
                       /*is_clean=*/true, judgement);
  // Then on the target's own earlier outputs. Until those differ, that has been done.
  const bool has_state = std::ranges::any_of(node.op().inputs, [&](int32_t index) {
    return index != kAbsent && node.graph().tensor(index).is_variable;
  });
  if (answer.target && hooks_.run_clean && (has_drifted || has_state)) {
    answer.target = call(place, bound_layer(model_, place, operands), *target_history_,
                         /*is_clean=*/false, judgement)
                        .target;
  }
  if (!hooks_.run_clean) answer.clean = answer.target;
  if (!answer.target) break_chain("some layer is unchecked or wrong");
  LITECHECK_REQUIRE(answer.clean || hooks_.stand_in, "{} has no result", op_name(node.code()));

  Values results;
  for (size_t i = 0; i < node.output_count(); ++i) {
    const Tensor& output = node.output(i);
    // An infinity or a NaN would leave every later layer without an answer too.
    if (!answer.clean ||
        (hooks_.stand_in && !answer.is_plain && !is_finite(output.type, (*answer.clean)[i]))) {
      break_chain("some layer is unchecked or wrong");
      results.push_back(
          stand_in({output.type, answer.clean ? (*answer.clean)[i].shape : output.shape,
                    output.quantization}));
      continue;
    }
    // Without the target's, the chain goes on from clean values: drift is of legal rounding alone.
    results.push_back({.feed = (answer.target ? *answer.target : *answer.clean)[i],
                       .shadow = (*answer.clean)[i]});
    if (i > 0) continue;
    const Difference drift = difference(output.type, results[0].shadow, results[0].feed);
    judgement.drift = std::max(judgement.drift, drift.largest);
    judgement.drifted_share = std::max(judgement.drifted_share, drift.share);
  }
  return results;
}

LayerJudge::Answer LayerJudge::call(Place place, Subgraph layer, LayerHistory& history,
                                    bool is_clean, LayerJudgement& judgement) {
  Status usable = oracle::size_layer(layer, limits_.tensors);
  if (usable && std::ranges::any_of(layer.tensors, &Tensor::is_variable))
    usable = oracle::require_own_state(only_node(layer)).and_then([&] {
      return history.extend(place, layer);
    });
  // Only well-formed layers are sent to the target.
  const Status valid = usable.and_then(
      [&] { return oracle::check(only_node(layer)).transform([](const auto&) {}); });
  Answer answer;
  if (!valid) {
    Result<oracle::Expectation> theirs = std::unexpected(valid.error());
    if (usable && hooks_.ask_peer && valid.error().starts_with(oracle::kNotJudged))
      theirs = hooks_.ask_peer(place, layer);
    if (!theirs) {
      add_verdict(judgement, Verdict::kNotJudged, theirs.error());
      return answer;
    }
    answer = {.is_plain = true, .clean = std::vector<Feed>{}};
    for (const auto& [index, output] : std::views::zip(layer.outputs, theirs->outputs)) {
      layer.tensor(index).shape = output.shape;
      answer.clean->push_back({output.shape, output.bytes});
    }
    answer.target = test(place, {std::move(layer), std::move(*theirs), criteria_}, judgement);
    return answer;
  }
  if (is_clean && hooks_.run_clean) {
    if (const Result<std::vector<Buffer>> outputs = hooks_.run_clean(layer))
      answer.clean = latest_outputs(layer, *outputs);
  }
  if (!hooks_.test) return answer;
  if (calls_[place] > kMaxTestedCalls) {
    answer.is_plain = true;
    break_chain(std::format("a layer is called over {} times", kMaxTestedCalls));
  } else {
    const Trial trial = oracle::make_trial(std::move(layer), criteria_);
    answer.is_plain = oracle::has_one_answer(trial.expectation.tier);
    answer.target = test(place, trial, judgement);
  }
  return answer;
}

std::optional<std::vector<Feed>> LayerJudge::test(Place place, const Trial& trial,
                                                  LayerJudgement& judgement) {
  const TestResult result = hooks_.test(place, trial);
  const Judgement& own = result.judgement;
  if (own.is_right() && !oracle::has_one_answer(trial.expectation.tier)) {
    add_verdict(judgement, Verdict::kNotJudged,
                "it has no agreed answer: " + trial.expectation.reason);
  } else {
    add_verdict(judgement, own.verdict,
                (own.verdict == Verdict::kRefused ? "the target refused it: " : "") + own.detail);
  }
  judgement.error = std::max(judgement.error, own.error.value_or(0));
  if (own.verdict == Verdict::kFailed) chain_.failures.insert(own.symptom.kind);
  if (own.verdict == Verdict::kFailed || result.outcome.kind != Outcome::Kind::kDone)
    return std::nullopt;
  if (trial.expectation.given && own.error && trial.graph.outputs.size() > 1)
    note_unspecified(place, trial);
  return latest_outputs(trial.graph, result.outcome.outputs);
}

Judgement judge_whole(const Chain& chain, const Outcome& whole, double float_share) {
  for (const Outcome* outcome : {&whole, whole.moved.get()}) {
    if (outcome == nullptr) continue;
    if (outcome->kind != Outcome::Kind::kDone) return judge_breakdown(*outcome);
    if (!chain.gap.empty()) return not_judged(chain.gap);
    if (const Status agrees = check_agreement(chain, *outcome, float_share); !agrees)
      return {Verdict::kFailed, {FailureKind::kWholeModel}, agrees.error()};
  }
  if (whole.fell_back) return {Verdict::kFellBack, {}, "the target handed it to other kernels"};
  return {Verdict::kPassed};
}

}  // namespace litecheck::harness
