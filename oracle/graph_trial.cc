#include "oracle/graph_trial.h"

#include <cmath>
#include <ranges>

#include "model/layer_history.h"
#include "oracle/compare.h"
#include "oracle/workload.h"

namespace litecheck::oracle {
namespace {

double largest_finite(std::span<const double> values, double origin) {
  double largest = 0;
  for (const double value : values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value - origin));
  }
  return largest;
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
        terms_(model.subgraphs.size() == 1 && model.main().operators.size() == 1
                   ? 0
                   : kLeastNeighbouringTerms) {
    for (const int32_t index : model.main().outputs) shown_.try_emplace(index);
  }

  [[nodiscard]] bool has_met_limit() const { return is_too_large_ || walker_.has_met_limit(); }

  Status invoke(std::span<const Feed> feeds, GraphTrial& into) {
    const Result<Values> outputs = walker_.invoke(0, values_of(model_.main(), feeds));
    LITECHECK_TRY(outputs);
    Expectation& expectation = into.trial.expectation;
    for (const auto& [index, value] : std::views::zip(model_.main().outputs, *outputs)) {
      LITECHECK_REQUIRE(has_values(value.type), "an output is of {}", type_name(value.type));
      const Shown& shown = shown_.at(index);
      expectation.outputs.push_back(shown.output ? *shown.output : expected_between(value));
      expectation.outputs.back().origin = origin_of(model_.main().tensor(index));
      into.sharpness.add(expectation.outputs.back(), shown.operand_scale);
    }
    expectation.tier = tier_;

    return {};
  }

 private:
  struct Shown {
    std::optional<ExpectedOutput> output;
    double operand_scale = 0;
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

    if (terms_ > 0) terms_ = std::max(terms_, inferred->terms);

    const std::vector<int32_t>& written =
        model_.subgraphs[place.subgraph].operators[place.op].outputs;
    const bool is_shown = place.subgraph == 0 && std::ranges::any_of(written, [&](int32_t index) {
                            return shown_.contains(index);
                          });
    const double scale = is_shown ? operand_scale(ends.low) : 0;
    Result<LayerBounds> bounds = bound_outputs(std::move(ends), criteria_, terms_);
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
  double terms_;
  Tier tier_ = Tier::kTypical;

  bool is_too_large_ = false;
};

}  // namespace

void Sharpness::add(const ExpectedOutput& output, double operand_scale) {
  const bool is_real = is_float(output.type);
  double scale = std::max(largest_finite(output.exact, output.origin), is_real ? operand_scale : 0);
  // Exact results may lie far past the clamp.
  if (holds_codes(output.type)) scale = std::min<double>(scale, 1 << type_info(output.type).bits);
  const double least = output.type == DataType::BOOL ? 0 : is_real ? 0x1p-100 : 2;

  for (size_t i = 0; i < output.exact.size(); ++i) {
    const auto [low, high] = allowed_values(output, i);
    const double reach = low < high ? (high - low) / 2 : 0;
    ++values;
    judged += reach <= std::max(least, scale / 32);
    sharp += reach <= std::max(least, is_real ? 1e-4 * scale : 0);
  }
}

double operand_scale(const Subgraph& layer) {
  double scale = 0;
  for (const Tensor& tensor : layer.tensors) {
    if (is_float(tensor.type) && has_values(tensor.type))
      scale = std::max(scale, largest_finite(to_doubles(tensor.type, tensor.data), 0));
  }
  return scale;
}

Result<GraphTrial> make_graph_trial(Case test, const Criteria& criteria, const WalkLimits& limits) {
  for (const Subgraph& graph : test.model.subgraphs) LITECHECK_TRY(validate(graph, limits.tensors));
  GraphTrial made{.test = std::move(test),
                  .trial = {.graph = {}, .expectation = {}, .criteria = criteria}};
  made.trial.graph = bound_sequence(made.test);
  Propagation propagation(made.test.model, criteria, limits);
  for (const std::vector<Feed>& feeds : feeds_of(made.trial.graph)) {
    const Status status = propagation.invoke(feeds, made);
    if (status) continue;
    LITECHECK_REQUIRE(!propagation.has_met_limit(), "{}", status.error());
    made.trial.expectation = {.tier = Tier::kExtreme, .reason = status.error()};
    made.sharpness = {};
    break;
  }
  return made;
}

}  // namespace litecheck::oracle
