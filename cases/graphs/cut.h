#pragma once

#include <set>

#include "model/case_file.h"

namespace litecheck::cases {

// For each invocation, the main subgraph with the shape and the value of every tensor.
using Trace = std::vector<Subgraph>;

// What the graph's inputs and variables have a part in.
std::set<int32_t> changing_tensors(const Subgraph& graph);

// Takes out the operators from `first` up to `last`, but for those that work on constants alone.
// What others read of them becomes an input, and what only they read becomes an output.
void cut(Case& test, const Trace& trace, size_t first, size_t last);

}  // namespace litecheck::cases
