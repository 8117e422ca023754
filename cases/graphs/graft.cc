#include "cases/graphs/graft.h"

#include "model/validate.h"

namespace litecheck::cases {
namespace {

constexpr size_t kSmallModelBytes = 1024;

size_t tensor_bytes(const Subgraph& graph) {
  size_t bytes = 0;
  for (const Tensor& tensor : graph.tensors)
    bytes += tensor.byte_size() + 12 * tensor.quantization.scales.size();
  return bytes;
}

// Makes the operator read `source` instead of the graph input `old`, if it can.
void try_to_connect(Subgraph& graph, size_t step, int32_t old, int32_t source) {
  Subgraph trial = graph;
  Operator& op = trial.operators[step];
  if (oracle::find_rule(op.code) == nullptr) return;
  std::ranges::replace(op.inputs, old, source);
  // Outputs that shared the old input's quantization must share the new one's.
  for (const int32_t output : op.outputs) {
    Quantization& quantization = trial.tensor(output).quantization;
    if (quantization == trial.tensor(old).quantization)
      quantization = trial.tensor(source).quantization;
  }
  if (!oracle::infer_shapes(trial, step) ||
      !validate(trial, {.tensor_bytes = 8 * kSmallModelBytes}))
    return;
  graph = std::move(trial);
}

}  // namespace

Subgraph small_graph(Choices& choices, OpCode op, DataType type) {
  Subgraph smallest;
  for (int attempt = 0; attempt < 30; ++attempt) {
    Subgraph graph = draw_trial(choices, op, type, oracle::TierSet::judged()).graph;
    if (attempt == 0 || tensor_bytes(graph) < tensor_bytes(smallest)) smallest = std::move(graph);
    if (tensor_bytes(smallest) <= kSmallModelBytes) break;
  }
  return smallest;
}

void graft(Subgraph& stock, Subgraph scion, Choices& choices) {
  std::vector<int32_t> sources = stock.inputs;
  for (const Operator& op : stock.operators)
    sources.insert(sources.end(), op.outputs.begin(), op.outputs.end());
  const auto shift = static_cast<int32_t>(stock.tensors.size());
  const auto shifted = [shift](std::vector<int32_t> indices) {
    for (int32_t& index : indices) index += index == kAbsent ? 0 : shift;
    return indices;
  };
  const size_t first_new_step = stock.operators.size();
  std::ranges::move(scion.tensors, std::back_inserter(stock.tensors));
  for (Operator& op : scion.operators) {
    op.inputs = shifted(op.inputs);
    op.outputs = shifted(op.outputs);
    stock.operators.push_back(std::move(op));
  }
  // Tensors that are no longer outputs can share the arena.
  if (choices.percent(70)) stock.outputs.clear();
  std::ranges::copy(shifted(scion.outputs), std::back_inserter(stock.outputs));
  std::ranges::copy(shifted(scion.inputs), std::back_inserter(stock.inputs));
  if (sources.empty() || scion.operators.empty()) return;
  for (const int32_t input : shifted(scion.inputs)) {
    const size_t pick = choices.percent(60) ? sources.size() - 1
                                            : choices.below(static_cast<uint32_t>(sources.size()));
    try_to_connect(stock, first_new_step, input, sources[pick]);
  }
}

}  // namespace litecheck::cases
