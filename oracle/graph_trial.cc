#include "oracle/graph_trial.h"

#include <cmath>
#include <ranges>

#include "model/layer_history.h"
#include "model/vectorized.h"
#include "oracle/compare.h"
#include "oracle/magnitude.h"
#include "oracle/workload.h"

namespace litecheck::oracle {
namespace {

// It goes along with whatever a target shows in the outputs at those places.
void leave_open(Expectation& expectation, std::vector<size_t> places) {
  if (places.empty()) return;
  expectation.given = [held = expectation,
                       places = std::move(places)](std::span<const Buffer> shown) {
    Expectation followed = held;
    for (const size_t place : places) {
      ExpectedOutput& output = followed.outputs[place];
      output = expected_between(Value::of({output.shape, shown[place]}, output.type));
    }
    return followed;
  };
}

class Propagation {
 public:
  Propagation(const Model& model, const Criteria& criteria, const WalkLimits& limits)
      : model_(model),
        criteria_(criteria),
        limits_(limits),

        walker_(model, limits,
                {.compute = std::bind_front(&Propagation::compute, this), .decide = decide}),
        history_(model),
        surroundings_(surroundings_in(model)) {
    for (const int32_t index : model.main().outputs) shown_.try_emplace(index);
  }

  [[nodiscard]] bool has_met_limit() const { return is_too_large_ || walker_.has_met_limit(); }

  [[nodiscard]] const std::vector<size_t>& open_outputs() const { return open_outputs_; }

  Status invoke(std::span<const Feed> feeds, GraphTrial& into) {
    const Result<Values> outputs = walker_.invoke(0, values_of(model_.main(), feeds));
    LITECHECK_TRY(outputs);
    Expectation& expectation = into.trial.expectation;
    for (const auto& [index, value] : std::views::zip(model_.main().outputs, *outputs)) {
      LITECHECK_REQUIRE(has_values(value.type), "an output is of {}", type_name(value.type));
      const Shown& shown = shown_.at(index);
      expectation.outputs.push_back(shown.output ? *shown.output : expected_between(value));
      expectation.outputs.back().origin = origin_of(model_.main().tensor(index));
      if (shown.is_open) {
        open_outputs_.push_back(expectation.outputs.size() - 1);
        into.sharpness.values += expectation.outputs.back().exact.size();
      } else {
        into.sharpness.add(expectation.outputs.back(), shown.operand_scale);
      }
    }
    expectation.tier = tier_;

    return {};
  }

 private:
  struct Shown {
    std::optional<ExpectedOutput> output;
    double operand_scale = 0;
    bool is_open = false;
  };

  static Result<bool> decide(const Value& condition, size_t /*passes*/) {
    LITECHECK_REQUIRE(condition.feed == condition.shadow,
                      "a condition depends on earlier rounding");
    return Walker::is_true(condition);
  }

  Result<Values> compute(Place place, OperandValues operands) {
    return bound(place, operands).transform_error([&](const std::string& why) {
      return std::format("operator {} of subgraph {}, {}: {}", place.op, place.subgraph,
                         op_name(model_.subgraphs[place.subgraph].operators[place.op].code), why);
    });
  }

  // Whether the other outputs can be judged without these: they have an answer, and nothing reads
  // them.
  [[nodiscard]] bool can_leave_open(std::span<const int32_t> written, const LayerEnds& ends) const {
    const auto reads_one = [&](const Operator& op) {
      return std::ranges::find_first_of(op.inputs, written) != op.inputs.end();
    };
    const auto has_answer = [&](const Subgraph& layer) {
      return has_one_answer(expect(only_node(layer), criteria_).tier);
    };
    return std::ranges::none_of(model_.main().operators, reads_one) && has_answer(ends.low) &&
           has_answer(ends.high) && has_answer(ends.centre()) && has_answer(ends.inmost());
  }

  Values left_open(std::span<const int32_t> written, const Subgraph& layer) {
    Values values;
    for (const auto& [index, own] : std::views::zip(written, layer.outputs)) {
      const Tensor& output = layer.tensor(own);
      values.push_back(Value::of(
          {output.shape, Buffer::copy_of(std::vector<uint8_t>(output.byte_size()))}, output.type));
      if (shown_.contains(index)) shown_[index] = {.output = std::nullopt, .is_open = true};
    }
    return values;
  }

  Result<Values> bound(Place place, OperandValues operands) {
    LayerEnds ends{bound_layer(model_, place, operands),
                   bound_layer(model_, place, operands, &Value::shadow)};
    const Status sized = size_layer(ends.low, limits_.tensors);
    is_too_large_ = !sized;
    LITECHECK_TRY(sized);
    const Result<Inferred> inferred = check(only_node(ends.low));
    LITECHECK_TRY(inferred);
    for (const int32_t index : ends.low.outputs)
      ends.high.tensor(index).shape = ends.low.tensor(index).shape;
    if (std::ranges::any_of(ends.low.tensors, &Tensor::is_variable)) {
      LITECHECK_REQUIRE(feeds_of(ends.low) == feeds_of(ends.high),
                        "it has state, and operands that have been rounded");
      LITECHECK_TRY(history_.extend(place, ends.low));
      LITECHECK_TRY(require_own_state(only_node(ends.low)));
      ends.high = ends.low;
    }

    if (surroundings_.longest_sum > 0)
      surroundings_.longest_sum = std::max(surroundings_.longest_sum, inferred->terms);

    const std::vector<int32_t>& written =
        model_.subgraphs[place.subgraph].operators[place.op].outputs;
    const bool is_shown = place.subgraph == 0 && std::ranges::any_of(written, [&](int32_t index) {
                            return shown_.contains(index);
                          });
    const double scale = is_shown ? operand_scale(ends.low) : 0;
    Result<LayerBounds> bounds = bound_outputs(ends, criteria_, surroundings_);
    if (!bounds && is_shown && can_leave_open(written, ends)) return left_open(written, ends.low);
    LITECHECK_TRY(bounds);
    tier_ = std::max(tier_, bounds->tier);
    for (auto&& [index, output] : std::views::zip(written, bounds->shown)) {
      if (is_shown && shown_.contains(index)) shown_[index] = {std::move(output), scale};
    }
    return std::move(bounds->passed_on);
  }

  const Model& model_;
  const Criteria& criteria_;
  const WalkLimits& limits_;

  Walker walker_;
  LayerHistory history_;
  // For each output of the main subgraph, what the operator that writes it has allowed.
  std::map<int32_t, Shown> shown_;
  Surroundings surroundings_;
  std::vector<size_t> open_outputs_;
  Tier tier_ = Tier::kTypical;

  bool is_too_large_ = false;
};

}  // namespace

LITECHECK_VECTORIZED void Sharpness::add(const ExpectedOutput& output, double operand_scale) {
  const bool is_real = is_float(output.type);
  double scale = is_real ? std::max(common_magnitude(output.exact), operand_scale) : 0;
  for (size_t i = 0; !is_real && i < output.exact.size(); ++i) {
    const auto [low, high] = allowed_values(output, i);
    scale = std::max(scale, std::abs((low + high) / 2 - output.origin));
  }
  const double least = output.type == DataType::BOOL ? 0 : is_real ? 0x1p-100 : 2;
  for (size_t i = 0; i < output.exact.size(); ++i) {
    const auto [low, high] = allowed_values(output, i);
    const double reach = low < high ? (high - low) / 2 : 0;
    const double own = is_real ? std::max(scale, std::abs(output.exact[i])) : scale;
    ++values;
    judged += reach <= std::max(least, own / 32);
    sharp += reach <= std::max(least, is_real ? 1e-4 * own : 0);
  }
}

double operand_scale(const Subgraph& layer) {
  using enum OpCode;
  double scale = 0;
  for (const Tensor& tensor : layer.tensors) {
    if (is_float(tensor.type) && has_values(tensor.type))
      scale = std::max(scale, common_magnitude(to_doubles(tensor.type, tensor.data)));
  }
  const OpCode code = layer.operators.front().code;
  const bool may_cancel =
      find_rule(code)->traits.sums_products ||
      std::ranges::contains(std::array{ADD, SUB, ADD_N, SUM, CUMSUM, MEAN, AVERAGE_POOL_2D}, code);
  return may_cancel ? scale : std::min(scale, 1.0);
}

Result<GraphTrial> make_graph_trial(Case test, const Criteria& criteria, const WalkLimits& limits) {
  for (const Subgraph& graph : test.model.subgraphs) LITECHECK_TRY(validate(graph, limits.tensors));
  GraphTrial made{.test = std::move(test),
                  .trial = {.graph = {}, .expectation = {}, .criteria = criteria}};
  made.trial.graph = bound_sequence(made.test);
  Propagation propagation(made.test.model, criteria, limits);
  for (const std::vector<Feed>& feeds : feeds_of(made.trial.graph)) {
    // LiteRT then clears them, and other runtimes need not.
    const bool resizes_state =
        std::ranges::any_of(made.trial.graph.tensors, &Tensor::is_variable) &&
        !std::ranges::equal(feeds, made.test.invocations[0].shapes, {}, &Feed::shape);
    const Status status = resizes_state ? fail("a model with variable tensors is resized")
                                        : propagation.invoke(feeds, made);
    if (status) continue;
    LITECHECK_REQUIRE(!propagation.has_met_limit(), "{}", status.error());
    made.trial.expectation = {.tier = Tier::kExtreme, .reason = status.error()};
    made.sharpness = {};
    return made;
  }
  leave_open(made.trial.expectation, propagation.open_outputs());
  return made;
}

}  // namespace litecheck::oracle
