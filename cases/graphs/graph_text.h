#pragma once

#include "cases/generate/case_text.h"
#include "model/case_file.h"

namespace litecheck::cases {

// Those of every subgraph, in order.
std::vector<OpCode> ops_of(const Model& model);
// How many values the first invocation reads: inputs and constants.
size_t input_values(const Case& test);

// Its pattern, then its inputs, operators and outputs, as far as fits a page.
std::vector<Line> graph_text(const Case& test);

}  // namespace litecheck::cases
