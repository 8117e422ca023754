#pragma once

#include "cases/graphs/graph_builder.h"

// The ways to grow a graph from one of its tensors. Each returns whether it could.
namespace litecheck::cases {

using Move = bool(GraphBuilder& graph, int32_t source);

// One of an op's own cases, fitted to the tensor. Those of `knobs` that it has get these values.
using KnobValues = std::vector<std::pair<std::string_view, int32_t>>;
bool add_drawn(GraphBuilder& graph, int32_t source, OpCode op, const KnobValues& knobs = {});

int32_t add_index_list(GraphBuilder& graph, const std::vector<int32_t>& values, Shape shape = {});
// A float or quantized constant with one real value throughout.
int32_t add_uniform_constant(GraphBuilder& graph, Tensor constant, double value);
// With its operands in that order.
bool add_binary(GraphBuilder& graph, OpCode code, int32_t left, int32_t right,
                Activation activation = Activation::NONE);
// In either order, and now and then with an activation.
bool add_arithmetic(GraphBuilder& graph, OpCode code, int32_t source, int32_t other);
OpCode draw_arithmetic(Choices& choices);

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

// Runs of operators that runtimes replace by one, and near misses of them.
// A pad, and a window that could do that padding itself.
Move add_padded_window;
// The parts of a split, joined again.
Move add_rejoined_parts;
// A norm, a softmax or a swish, spelled out in plain ops.
Move add_spelled_out;
// Arithmetic with a function of a constant, which could be worked out ahead.
Move add_with_computed_constant;
// The last operator again, with one constant changed and the others shared.
Move add_twin;

Move add_variable, add_branch, add_loop;

}  // namespace litecheck::cases
