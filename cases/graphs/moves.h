#pragma once

#include "cases/graphs/graph_builder.h"

// The ways to grow a graph from one of its tensors. Each returns whether it could.
namespace litecheck::cases {

using Move = bool(GraphBuilder& graph, int32_t source);

// One of an op's own cases, fitted to the tensor.
bool add_drawn(GraphBuilder& graph, int32_t source, OpCode op);

// What runtimes fuse, fold or drop, and near misses of it.
Move add_transpose, add_view, add_pad, add_conversion, add_concatenation;
// Arithmetic: with a constant such as 0, 1 or -1; on the tensor twice; with another of the graph.
Move add_with_constant, add_with_itself, add_with_other;
// Arithmetic whose result a runtime can know ahead, though it has the tensor's shape.
Move add_foregone;
// A minimum or maximum with a new input of another shape, which is all but a clamp.
Move add_bound;
// Matrix products, either way round.
Move add_product, add_product_with_itself;
// A product with float16 or quantized weights that the graph dequantizes.
Move add_with_narrow_weights;

// Views of the tensor and of each other, work that could overwrite one, and a later reader of
// another.
Move add_aliases;

Move add_variable, add_branch, add_loop;

}  // namespace litecheck::cases
