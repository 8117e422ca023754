#include "oracle/trial.h"

#include <algorithm>
#include <ranges>

#include "model/validate.h"

namespace litecheck::oracle {
namespace {

// A shape from an operand's data is not bounded by the file's size, as a stored one is.
constexpr Limits kRunTimeLimits{.tensor_bytes = uint64_t{1} << 27};

// Where an output has open extents, or indices come at run time, its stored shape is a placeholder.
bool has_placeholders(const Node& node) {
  const Rule* rule = find_rule(node.code());
  if (rule == nullptr || !rule->operands.fits(node)) return false;
  for (size_t i = 0; i < node.output_count(); ++i) {
    if (node.output(i).open_axes != 0) return true;
  }
  return std::ranges::any_of(std::views::iota(size_t{0}, node.input_count()), [&](size_t i) {
    return node.has_input(i) && rule->operands[i].role == Role::kIndices &&
           !node.input(i).is_constant && !node.input(i).data.empty();
  });
}

void resolve_run_time_shapes(Subgraph& graph) {
  if (!has_placeholders(only_node(graph))) return;
  Subgraph resolved = graph;
  if (infer_shapes(resolved, 0) && validate(resolved, kRunTimeLimits)) graph = std::move(resolved);
}

// Takes the results of each invocation from the order `from` of its tensors to the order `to`.
template <typename T>
std::vector<T> reordered(std::span<const T> results, std::span<const int32_t> from,
                         std::span<const int32_t> to) {
  std::vector<T> moved;
  for (size_t first = 0; first < results.size(); first += from.size()) {
    for (const int32_t index : to) {
      const auto place = static_cast<size_t>(std::ranges::find(from, index) - from.begin());
      moved.push_back(results[first + place]);
    }
  }
  return moved;
}

// A file may list an operator's outputs in any order.
Expectation in_listed_order(Expectation expectation, const std::vector<int32_t>& written,
                            const std::vector<int32_t>& listed) {
  expectation.outputs = reordered<ExpectedOutput>(expectation.outputs, written, listed);
  if (!expectation.given) return expectation;
  expectation.given = [=, given = std::move(expectation.given)](std::span<const Buffer> shown) {
    return in_listed_order(given(reordered(shown, listed, written)), written, listed);
  };
  return expectation;
}

}  // namespace

Trial make_trial(Subgraph graph, const Criteria& criteria) {
  resolve_run_time_shapes(graph);
  Expectation expectation = expect(only_node(graph), criteria);
  const std::vector<int32_t>& written = graph.operators.front().outputs;
  if (expectation.is_valid() && graph.outputs != written)
    expectation = in_listed_order(std::move(expectation), written, graph.outputs);
  return {std::move(graph), std::move(expectation), criteria};
}

}  // namespace litecheck::oracle
