#include "kernels/runtime.h"

#include <ranges>

namespace litecheck::kernels {
namespace {

bool has_shapes_of(const Subgraph& graph, std::span<const Feed> feeds) {
  return std::ranges::equal(graph.inputs, feeds, [&](int32_t index, const Feed& feed) {
    return graph.tensor(index).shape == feed.shape;
  });
}

Result<Values> run_on(Interpreter& interpreter, const Subgraph& graph,
                      std::span<const Feed> feeds) {
  LITECHECK_REQUIRE(has_shapes_of(graph, feeds), "a model with variable tensors cannot be resized");
  const Result<std::vector<Buffer>> outputs = interpreter.run_once(
      feeds | std::views::transform(&Feed::data) | std::ranges::to<std::vector>());
  LITECHECK_TRY(outputs);
  Values values;
  for (const auto& [index, data] : std::views::zip(graph.outputs, *outputs))
    values.push_back({.feed = {graph.tensor(index).shape, data}});
  return values;
}

}  // namespace

Runtime::Runtime(Model model, const Settings& settings, InferShapes infer_shapes,
                 uint64_t max_calls)
    : model_(std::move(model)), settings_(settings), infer_shapes_(std::move(infer_shapes)) {
  for (const Subgraph& graph : model_.subgraphs) {
    if (validity_) validity_ = validate(graph, settings_.limits);
  }
  if (!validity_) return;
  if (Result<Interpreter> planned = Interpreter::prepare(model_.main(), settings_))
    planned_ = std::move(*planned);
  walker_.emplace(model_, WalkLimits{.tensors = settings_.limits, .calls = max_calls},
                  Walker::Hooks{.compute = std::bind_front(&Runtime::run_layer, this)});
}

Outcome Runtime::invoke(std::span<const Feed> feeds) {
  if (!validity_) return {.kind = Outcome::Kind::kRefused, .detail = validity_.error()};
  const Subgraph& graph = model_.main();
  const bool is_planned = planned_ && (has_shapes_of(graph, feeds) || has_state(model_));
  Result<Values> results =
      is_planned ? run_planned(feeds) : walker_->invoke(0, values_of(graph, feeds));
  if (!results) return {.kind = Outcome::Kind::kRefused, .detail = results.error()};
  Outcome outcome{.kind = Outcome::Kind::kDone,
                  .fell_back = !has_run_its_own_ && settings_.kernels->fallback != nullptr};
  for (Value& result : *results) {
    outcome.shapes.push_back(std::move(result.feed.shape));
    outcome.outputs.push_back(std::move(result.feed.data));
  }
  return outcome;
}

Outcome Runtime::invoke_all(const Subgraph& bound) {
  Outcome all{Outcome::Kind::kDone};
  for (const std::vector<Feed>& feeds : feeds_of(bound)) {
    Outcome one = invoke(feeds);
    if (one.kind != Outcome::Kind::kDone) return one;
    all.shapes.append_range(one.shapes);
    all.outputs.append_range(one.outputs);
  }
  return all;
}

Result<Values> Runtime::run_planned(std::span<const Feed> feeds) {
  has_run_its_own_ = !planned_->fell_back();
  return run_on(*planned_, model_.main(), feeds);
}

Result<Values> Runtime::run_layer(Place place, OperandValues operands) {
  Subgraph bound = bound_layer(model_, place, operands);
  const std::vector<Feed> feeds = std::move(feeds_of(bound).front());
  Layer passing;
  Layer& layer =
      std::ranges::any_of(bound.tensors, &Tensor::is_variable) ? stateful_layers_[place] : passing;
  if (!layer.interpreter) {
    infer_shapes_(bound);
    layer.graph = std::move(bound);
    Result<Interpreter> prepared = Interpreter::prepare(layer.graph, settings_);
    LITECHECK_TRY(prepared);
    layer.interpreter = std::move(*prepared);
  }
  has_run_its_own_ |= !layer.interpreter->fell_back();
  return run_on(*layer.interpreter, layer.graph, feeds);
}

}  // namespace litecheck::kernels
