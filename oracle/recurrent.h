#pragma once

#include "oracle/carried_arithmetic.h"

// What the ops with state share. Their results are those of each invocation in turn, from a state
// of zeros.
namespace litecheck::oracle {

// Each state is a variable of its own, and every other operand has values in each invocation.
Status require_sequence(const Node& node, const OperandList& operands);
// Float, or with one scale and no zero point.
Status require_plain_weights(const Tensor& weights, DataType type, const Shape& shape);
Status require_vector_bias(const Tensor& bias, DataType type, int32_t length);

// The node alone, bound to the inputs of one invocation of its subgraph.
Subgraph invocation_of(const Node& node, size_t invocation);

// A tensor's real values.
std::vector<Interval> exact_values(const Tensor& tensor);

// Typical, unless the node is hybrid and runtimes disagree on its data or weights.
Standing rate_hybrid_sequence(const Node& node, const OperandList& operands);

// For each invocation, an interval for each element of the one output. Empty if some value was
// undefined.
using SequenceResults = std::vector<std::vector<Interval>>;

RealOutputs to_real_outputs(const Node& node, const SequenceResults& results);
// How far each element in float16 may be from any that is right in float32, in any invocation.
std::vector<double> sequence_half_errors(const Node& node, const SequenceResults& in_float32,
                                         const SequenceResults& in_float16);

}  // namespace litecheck::oracle
