#include "cases/graphs/prune.h"

#include <ranges>

#include "model/entry_points.h"
#include "model/walker.h"

namespace litecheck::cases {
namespace {

void drop_dead_operators(Subgraph& graph) {
  std::vector<bool> is_kept(graph.operators.size());
  std::set<int32_t> needed(std::from_range, graph.outputs);
  // What only writes variables is needed if anything that could read them is.
  bool reads_variables = false;
  for (const bool is_second_pass : {false, true}) {
    for (size_t step = graph.operators.size(); step-- > 0;) {
      const Operator& op = graph.operators[step];
      is_kept[step] = op.outputs.empty() ? is_second_pass && reads_variables
                                         : std::ranges::any_of(op.outputs, [&](int32_t index) {
                                             return needed.contains(index);
                                           });
      if (!is_kept[step]) continue;
      needed.insert_range(op.inputs);
      reads_variables |= is_control(op.code);
    }
  }
  std::vector<Operator> kept;
  for (size_t step = 0; step < is_kept.size(); ++step) {
    if (is_kept[step]) kept.push_back(std::move(graph.operators[step]));
  }
  graph.operators = std::move(kept);
}

void drop_unused_tensors(Case& test) {
  Subgraph& graph = test.model.main();
  std::vector<Tensor> tensors;
  std::map<int32_t, int32_t> moved{{kAbsent, kAbsent}};
  const auto keep = [&](std::vector<int32_t>& indices) {
    for (int32_t& index : indices) {
      const auto [entry, is_new] = moved.try_emplace(index, tensors.size());
      if (is_new) tensors.push_back(std::move(graph.tensor(index)));
      index = entry->second;
    }
  };
  for (Operator& op : graph.operators) {
    for (std::vector<int32_t>* list : {&op.inputs, &op.intermediates, &op.outputs}) keep(*list);
  }
  keep(graph.outputs);
  for (auto i = std::ssize(graph.inputs); i-- > 0;) {
    if (moved.contains(graph.inputs.begin()[i])) continue;
    graph.inputs.erase(graph.inputs.begin() + i);
    for (Invocation& invocation : test.invocations) {
      invocation.shapes.erase(invocation.shapes.begin() + i);
      invocation.inputs.erase(invocation.inputs.begin() + i);
    }
  }
  keep(graph.inputs);
  graph.tensors = std::move(tensors);
}

void drop_unreachable_subgraphs(Model& model) {
  const std::vector<bool> is_reached = reachable_subgraphs(model);
  std::vector<Subgraph> kept;
  std::map<int32_t, int32_t> moved;
  for (size_t index = 0; index < is_reached.size(); ++index) {
    if (!is_reached[index]) continue;
    moved.emplace(index, kept.size());
    kept.push_back(std::move(model.subgraphs[index]));
  }
  for (Subgraph& graph : kept) {
    for (Operator& op : graph.operators) {
      for (int32_t* field : subgraph_fields(op))
        *field = moved.contains(*field) ? moved[*field] : -1;
    }
  }
  model = {std::move(kept)};
}

}  // namespace

void prune(Case& test) {
  drop_dead_operators(test.model.main());
  drop_unused_tensors(test);
  drop_unreachable_subgraphs(test.model);
  for (Invocation& invocation : test.invocations) invocation.recorded = invocation.wanted = {};
}

std::vector<int32_t> unread_results(const Subgraph& graph) {
  std::set<int32_t> read;
  std::vector<int32_t> unread;
  for (const Operator& op : graph.operators) {
    read.insert_range(op.inputs);
    unread.append_range(op.outputs);
  }
  std::erase_if(unread, [&](int32_t index) {
    return read.contains(index) || graph.tensor(index).type == DataType::RESOURCE;
  });
  return unread;
}

}  // namespace litecheck::cases
