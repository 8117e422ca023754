#pragma once

#include "cases/generator.h"

namespace litecheck::fuzz {

// A valid case whose tensors take a kilobyte or so.
Model small_model(cases::Choices& choices, OpCode op, DataType type);

// Appends the scion's operators to the stock. Each of the scion's inputs is fed from one of the
// stock's tensors where the operator that reads it stays valid, and is a new graph input otherwise.
// Both models must pass `validate`.
void graft(Model& stock, Model scion, cases::Choices& choices);

}  // namespace litecheck::fuzz
