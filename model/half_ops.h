#pragma once

#include "model/node.h"

// An op in float16 is the same op in float32, between exact widening and one last rounding. So the
// kernels, the oracle and the cases each serve all such ops in one place, from their float32 rows.
namespace litecheck {

// Whether LiteRT's kernels, its XNNPACK delegate or TFLite Micro run the op on float16 data.
bool takes_half(OpCode code);
// Whether its output may be a float of another width than its input.
bool is_conversion(OpCode code);

// Whether the op takes float16, and the node has a tensor of that type.
bool is_half_node(const Node& node);
// For such a node, if it has its operands: whether their types go together. Only a conversion has
// float32 beside float16.
bool has_matching_floats(const Node& node);

// The node alone, with float32 in the place of float16.
Subgraph widened(const Node& node);
// The same, as an operator that the float32 rows know. With nothing left to convert, DEQUANTIZE
// becomes a RESHAPE to the shape that it has.
Subgraph float32_form(const Node& node);

}  // namespace litecheck
