#include "harness/targets/runtime_call.h"

#include "model/reader.h"
#include "model/walker.h"

namespace litecheck::harness {

void TensorTotals::add(const Subgraph& graph) {
  for (const Tensor& tensor : graph.tensors) bytes += tensor.byte_size();
  count += graph.tensors.size();
}

TensorTotals tensor_totals(ByteSpan file, const Subgraph* graph) {
  constexpr TensorTotals kUnknown{.bytes = 1 << 16, .count = 64};
  if (graph == nullptr) return kUnknown;
  TensorTotals totals;
  totals.add(*graph);
  if (std::ranges::none_of(graph->operators, is_control, &Operator::code)) return totals;
  if (const Result<ModelFile> read = read_model(file)) {
    for (const Subgraph& other : read->model.subgraphs | std::views::drop(1)) totals.add(other);
  }
  return totals;
}

std::vector<Piece> runtime_pieces(ByteSpan file, size_t arena_size, std::span<const Buffer> inputs,
                                  const Subgraph* graph) {
  constexpr size_t kAlignment = 16;
  std::vector<Piece> pieces{Piece::input("model", BufferLayout::kOutput, file, kAlignment),
                            Piece::scratch("arena", arena_size, kAlignment)};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const size_t element =
        graph == nullptr ? 8 : element_size(graph->tensor(graph->inputs[i]).type);
    pieces.push_back(Piece::input("input", BufferLayout::input_slot(i), inputs[i].bytes(),
                                  std::max<size_t>(element, 1)));
  }
  return pieces;
}

Outcome cannot_run_again() {
  return {.kind = Outcome::Kind::kNotTried, .detail = "it does not define litecheck_run_again"};
}

}  // namespace litecheck::harness
