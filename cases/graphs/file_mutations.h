#pragma once

#include "cases/spec/choices.h"
#include "schema_generated.h"

namespace litecheck::cases {

// Breaks one thing in an unpacked file, whatever state it is in: an index, a shape, a buffer, an
// option, a type, a quantization array, the order of the graph, or how the file stores any of them.
void break_file(schema::ModelT& file, Choices& choices);

}  // namespace litecheck::cases
