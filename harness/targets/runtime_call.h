#pragma once

#include "harness/targets/guarded_call.h"

// What a whole runtime is handed, in this process or on a device. A null `graph` stands for a file
// that litecheck cannot read.
namespace litecheck::harness {

// The arguments of litecheck_target's `arena_bytes`.
struct TensorTotals {
  size_t bytes = 0;
  size_t count = 0;

  void add(const Subgraph& graph);
};
TensorTotals tensor_totals(ByteSpan file, const Subgraph* graph);

// The model, the arena, and then each input.
std::vector<Piece> runtime_pieces(ByteSpan file, size_t arena_size, std::span<const Buffer> inputs,
                                  const Subgraph* graph);

// Of a sequence, for a runtime that has no litecheck_run_again.
Outcome cannot_run_again();

}  // namespace litecheck::harness
