#pragma once

#include "model/case_file.h"

namespace litecheck::cases {

// Drops the operators, tensors, inputs and subgraphs that the main subgraph's outputs do not need,
// with the signatures and anything recorded.
void prune(Case& test);

// What the operators write and none of them reads, but for handles.
std::vector<int32_t> unread_results(const Subgraph& graph);

}  // namespace litecheck::cases
