#pragma once

#include "cases/generate/generator.h"

namespace litecheck::cases {

// A valid case whose tensors take a kilobyte or so.
Subgraph small_graph(Choices& choices, OpCode op, DataType type);

// Appends the scion's operators to the stock. Each of the scion's inputs is fed from one of the
// stock's tensors where the operator that reads it stays valid, and is a new graph input otherwise.
// Both models must pass `validate`.
void graft(Subgraph& stock, Subgraph scion, Choices& choices);

}  // namespace litecheck::cases
