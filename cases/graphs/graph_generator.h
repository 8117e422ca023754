#pragma once

#include "cases/graphs/graph_builder.h"

namespace litecheck::cases {

// The types that a graph's first input can have, among those allowed.
std::vector<DataType> first_input_types(const GraphLimits& limits);

// A model of 2 to about 12 operators, perhaps invoked several times, whose outputs have an answer.
// Refuses limits within which it finds none.
Result<oracle::GraphTrial> draw_graph(Choices& choices, const GraphLimits& limits);

// Graph `index` is a pure function of the seed, the limits and itself.
Result<oracle::GraphTrial> generate_graph(uint64_t seed, uint64_t index, const GraphLimits& limits);

}  // namespace litecheck::cases
