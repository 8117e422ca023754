#pragma once

#include "cases/graphs/mutator.h"
#include "oracle/graph_trial.h"

namespace litecheck::fuzz {

// How far an input got.
enum class Reach : uint8_t { kRefusedAtReading, kPrepare, kEval };

struct Checked {
  Reach reach;
  // The largest error seen, as a share of its bound.
  double closest_call = 0;
};

// Holds every kernel set to all that is known of a model whose inputs carry data, and reports a
// failure otherwise: Prepare takes exactly the operators that the oracle calls valid; Eval refuses
// only extreme ones; each operator's outputs are inside their intervals, under both roundings; and,
// for one set and rounding, sharing the arena between tensors changes no result.
Checked check_model(const Subgraph& graph);
// The same for one operator, whose expectation is at hand.
Checked check_trial(const oracle::Trial& trial);

// Reads the bytes as a model, checks that it survives being written and read again, and checks it.
Reach check_model_bytes(ByteSpan bytes);

// Runs the whole of it, in every invocation, and holds it to its answer if it has one.
void check_graph(const oracle::GraphTrial& graph);

}  // namespace litecheck::fuzz
