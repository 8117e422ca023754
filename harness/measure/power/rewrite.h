#pragma once

#include "model/model.h"
#include "model/outcome.h"

// What the planted graph faults and the fusing runtime both rewrite models with.
namespace litecheck::harness::power {

// A result of one operator that is an operand of a later one.
struct Link {
  Subgraph& graph;
  size_t from;
  size_t to;
  size_t operand;

  [[nodiscard]] Operator& first() const { return graph.operators[from]; }
  [[nodiscard]] Operator& second() const { return graph.operators[to]; }
  // The first one's first operand, the tensor between the two, and the second one's first result.
  [[nodiscard]] int32_t source() const { return first().inputs[0]; }
  [[nodiscard]] int32_t& middle() const { return second().inputs[operand]; }
  [[nodiscard]] int32_t result() const { return second().outputs[0]; }

  [[nodiscard]] bool joins(std::initializer_list<OpCode> firsts,
                           std::initializer_list<OpCode> seconds) const;
  // Whether nothing else sees the tensor between them.
  [[nodiscard]] bool is_private() const;
};

// Tells whether it has changed anything. It may add or erase operators up to, and right after, the
// link's second.
using LinkRule = bool(const Link& link);
// Tries the rule on each operator's operands, until it takes one.
bool apply_to_links(Model& model, LinkRule* rule);

bool is_among(OpCode code, std::initializer_list<OpCode> codes);
// Of the same type and quantization.
bool are_alike(const Tensor& a, const Tensor& b);
// How many operands of operators the tensor is.
size_t read_count(const Subgraph& graph, int32_t tensor);
// Null for a constant or an input.
const Operator* producer_of(const Subgraph& graph, int32_t tensor);
// Null where the operator's options have none.
Activation* activation_field(Operator& op);
Activation activation_of(Operator& op);
// What RELU, RELU6 or RELU_N1_TO_1 stands for; none for any other op.
Activation clamp_of(OpCode code);
// An ADD or a MUL.
Operator arithmetic_op(OpCode code, std::vector<int32_t> inputs, int32_t output,
                       Activation activation);
// Keeps a float or quantized tensor as it is, whatever its shape.
Operator copying_op(int32_t input, int32_t output);

// Each gives the index of the new tensor.
int32_t add_tensor(Subgraph& graph, Tensor tensor);
int32_t add_constant(Subgraph& graph, Tensor like, std::span<const double> values);
int32_t add_indices(Subgraph& graph, const Shape& values);
void insert_op(Subgraph& graph, size_t position, Operator op);
void erase_op(Subgraph& graph, size_t position);

// Makes each invocation that `bound` has, on the reference kernels.
Outcome run_model(Model model, const Subgraph& bound);

}  // namespace litecheck::harness::power
