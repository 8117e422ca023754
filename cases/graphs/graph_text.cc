#include "cases/graphs/graph_text.h"

#include <ranges>

#include "cases/graphs/pattern.h"
#include "model/text.h"

namespace litecheck::cases {
namespace {

constexpr size_t kMaxShownOperators = 16;
constexpr size_t kMaxShownTensors = 12;

std::string name_of(int32_t tensor) {
  return tensor == kAbsent ? "none" : std::format("t{}", tensor);
}

std::string names_of(const std::vector<int32_t>& tensors) {
  return joined(tensors | std::views::transform(name_of), ", ");
}

}  // namespace

std::vector<OpCode> ops_of(const Model& model) {
  std::vector<OpCode> ops;
  for (const Subgraph& graph : model.subgraphs)
    ops.append_range(graph.operators | std::views::transform(&Operator::code));
  return ops;
}

size_t input_values(const Case& test) {
  size_t values = 0;
  for (const Shape& shape : test.invocations.front().shapes)
    values += static_cast<size_t>(element_count(shape));
  for (const Subgraph& graph : test.model.subgraphs) {
    for (const Tensor& tensor : graph.tensors) values += tensor.is_constant ? tensor.count() : 0;
  }
  return values;
}

std::vector<Line> graph_text(const Case& test) {
  const Subgraph graph = bound_graph(test, 0);
  std::vector<Line> lines;
  if (const std::vector<std::string> pattern = pattern_of(test);
      !pattern.empty() && graph.operators.size() <= kMaxShownOperators)
    lines.push_back({"pattern", joined(pattern, ", ")});
  size_t shown = 0;
  for (int32_t index = 0; std::cmp_less(index, graph.tensors.size()) && shown < kMaxShownTensors;
       ++index) {
    const Tensor& tensor = graph.tensor(index);
    if (tensor.data.empty()) continue;
    ++shown;
    lines.push_back(
        {tensor.is_constant ? "constant" : "input", name_of(index) + ": " + tensor_text(tensor)});
  }
  for (const Operator& op : graph.operators | std::views::take(kMaxShownOperators)) {
    std::string text = std::format("{}({})", op_name(op.code), names_of(op.inputs));
    if (!op.outputs.empty())
      text += std::format(" gives {}: {}", names_of(op.outputs),
                          tensor_text(graph.tensor(op.outputs[0])));
    lines.push_back({"op", std::move(text)});
  }
  if (graph.operators.size() > kMaxShownOperators)
    lines.push_back(
        {"op", std::format("and {} more", graph.operators.size() - kMaxShownOperators)});
  lines.push_back({"outputs", names_of(graph.outputs)});
  return lines;
}

}  // namespace litecheck::cases
