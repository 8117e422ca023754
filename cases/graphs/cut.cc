#include "cases/graphs/cut.h"

#include <ranges>

#include "cases/graphs/prune.h"

namespace litecheck::cases {

std::set<int32_t> changing_tensors(const Subgraph& graph) {
  std::set<int32_t> changing(std::from_range, graph.inputs);
  for (const Operator& op : graph.operators) {
    const bool changes =
        op.code == OpCode::READ_VARIABLE ||
        std::ranges::any_of(op.inputs, [&](int32_t index) { return changing.contains(index); });
    if (changes) changing.insert_range(op.outputs);
  }
  return changing;
}

void cut(Case& test, const Trace& trace, size_t first, size_t last) {
  Subgraph& graph = test.model.main();
  const std::set<int32_t> changing = changing_tensors(graph);
  std::vector<Operator> kept;
  for (size_t step = 0; step < graph.operators.size(); ++step) {
    Operator& op = graph.operators[step];
    const bool goes = step >= first && step < last &&
                      (op.code == OpCode::ASSIGN_VARIABLE ||
                       (!op.outputs.empty() && changing.contains(op.outputs[0])));
    if (!goes) {
      kept.push_back(std::move(op));
      continue;
    }
    for (const int32_t index : op.outputs) {
      std::erase(graph.outputs, index);
      graph.inputs.push_back(index);
      for (auto&& [invocation, values] : std::views::zip(test.invocations, trace)) {
        invocation.shapes.push_back(values.tensor(index).shape);
        invocation.inputs.push_back(values.tensor(index).data);
      }
      graph.tensor(index).shape = trace[0].tensor(index).shape;
    }
  }
  graph.operators = std::move(kept);
  for (const int32_t index : unread_results(graph)) {
    if (changing.contains(index) && !std::ranges::contains(graph.outputs, index))
      graph.outputs.push_back(index);
  }
}

}  // namespace litecheck::cases
