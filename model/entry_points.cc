#include "model/entry_points.h"

#include "model/text.h"
#include "model/walker.h"

namespace litecheck {

std::vector<bool> reachable_subgraphs(const Model& model) {
  std::vector<bool> is_reached(model.subgraphs.size());
  for (std::vector<int32_t> waiting{0}; !waiting.empty();) {
    const auto index = static_cast<size_t>(waiting.back());
    waiting.pop_back();
    if (index >= is_reached.size() || is_reached[index]) continue;
    is_reached[index] = true;
    for (const Operator& op : model.subgraphs[index].operators) {
      if (is_control(op.code)) waiting.append_range(called_subgraphs(op));
    }
  }
  return is_reached;
}

std::string subgraph_text(const Model& model, size_t subgraph) {
  std::string text = std::format("subgraph {}", subgraph);
  for (const Signature& signature : model.signatures) {
    if (signature.subgraph == subgraph)
      text += std::format(" (the signature '{}')", printable_line(signature.key));
  }
  return text;
}

Model with_main(Model model, size_t subgraph) {
  std::swap(model.subgraphs[0], model.subgraphs[subgraph]);
  const auto move = [&]<typename T>(T& index) {
    index = index == 0 ? static_cast<T>(subgraph) : std::cmp_equal(index, subgraph) ? 0 : index;
  };
  for (Signature& signature : model.signatures) move(signature.subgraph);
  for (Subgraph& graph : model.subgraphs) {
    for (Operator& op : graph.operators) {
      for (int32_t* field : subgraph_fields(op)) move(*field);
    }
  }
  return model;
}

}  // namespace litecheck
