#include "model/model.h"

#include <array>
#include <format>
#include <map>
#include <ranges>

#include "model/text.h"

namespace litecheck {

std::string op_name(OpCode code) {
  const std::string_view name = schema::EnumNameOpCode(code);
  return name.empty() ? std::format("OP_{}", static_cast<int>(code)) : std::string(name);
}

std::optional<OpCode> parse_op(std::string_view name) {
  for (const OpCode code : schema::EnumValuesOpCode()) {
    if (upper_case(op_name(code)) == upper_case(name)) return code;
  }
  return std::nullopt;
}

Subgraph single_op_graph(Operator op, std::vector<Tensor> inputs, std::vector<Tensor> outputs) {
  Subgraph graph;
  graph.tensors = std::move(inputs);
  op.inputs.reserve(graph.tensors.size());
  graph.tensors.reserve(graph.tensors.size() + outputs.size());
  for (const Tensor& input : graph.tensors) {
    const auto index = static_cast<int32_t>(op.inputs.size());
    op.inputs.push_back(index);
    if (!input.is_constant && !input.is_variable) graph.inputs.push_back(index);
  }
  for (Tensor& output : outputs) {
    op.outputs.push_back(static_cast<int32_t>(graph.tensors.size()));
    graph.tensors.push_back(std::move(output));
  }
  graph.outputs = op.outputs;
  graph.operators.push_back(std::move(op));
  return graph;
}

Subgraph cut_out(const Subgraph& graph, size_t operator_index) {
  Subgraph layer;
  Operator& op = layer.operators.emplace_back(graph.operators[operator_index]);
  layer.tensors.reserve(op.inputs.size() + op.intermediates.size() + op.outputs.size());
  std::map<int32_t, int32_t> new_indices{{kAbsent, kAbsent}};
  for (int32_t& index : op.inputs) {
    const auto [entry, is_new] = new_indices.try_emplace(index, layer.tensors.size());
    if (is_new) {
      const Tensor& tensor = layer.tensors.emplace_back(graph.tensor(index));
      if (!tensor.is_constant && !tensor.is_variable) layer.inputs.push_back(entry->second);
    }
    index = entry->second;
  }
  for (int32_t& index :
       std::array{std::span(op.intermediates), std::span(op.outputs)} | std::views::join) {
    layer.tensors.emplace_back(graph.tensor(index)).data = {};
    index = static_cast<int32_t>(layer.tensors.size() - 1);
  }
  layer.outputs = op.outputs;
  return layer;
}

}  // namespace litecheck
