#include "model/layer_history.h"

#include <ranges>

namespace litecheck {
namespace {

// Each call repeats all those before it.
constexpr size_t kMaxCalls = 64;

bool shares_a_variable(const Subgraph& graph, const Operator& op) {
  return std::ranges::any_of(op.inputs, [&](int32_t index) {
    return index != kAbsent && graph.tensor(index).is_variable &&
           std::ranges::any_of(graph.operators, [&](const Operator& other) {
             return &other != &op && std::ranges::contains(other.inputs, index);
           });
  });
}

}  // namespace

Status LayerHistory::extend(Place place, Subgraph& layer) {
  const auto known = sequences_.find(place);
  if (known == sequences_.end()) {
    const Subgraph& graph = model_.subgraphs[place.subgraph];
    LITECHECK_REQUIRE(!shares_a_variable(graph, graph.operators[place.op]),
                      "it shares a variable tensor with another operator");
    sequences_.emplace(place, layer);
    return {};
  }
  Subgraph& sequence = known->second;
  LITECHECK_REQUIRE(sequence.invocation_count() < kMaxCalls,
                    "it has state, and is called over {} times", kMaxCalls);
  LITECHECK_REQUIRE(
      std::ranges::equal(sequence.tensors, layer.tensors, {}, &Tensor::shape, &Tensor::shape),
      "it has state, and is resized");
  sequence.later_feeds.push_back(std::move(feeds_of(layer).front()));
  layer = sequence;
  return {};
}

}  // namespace litecheck
