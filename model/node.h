#pragma once

#include <cstdlib>

#include "model/model.h"

namespace litecheck {

// One operator with its tensors, in a subgraph that has passed `validate`.
class Node {
 public:
  Node(const Subgraph& graph, size_t index) : graph_(&graph), op_(&graph.operators[index]) {}

  [[nodiscard]] OpCode code() const { return op_->code; }
  [[nodiscard]] size_t input_count() const { return op_->inputs.size(); }
  [[nodiscard]] size_t output_count() const { return op_->outputs.size(); }
  [[nodiscard]] bool has_input(size_t i) const {
    return i < input_count() && op_->inputs[i] != kAbsent;
  }
  [[nodiscard]] const Tensor& input(size_t i) const { return graph_->tensor(op_->inputs[i]); }
  // Null where it is marked absent, or left off the end of the list.
  [[nodiscard]] const Tensor* optional_input(size_t i) const {
    return has_input(i) ? &input(i) : nullptr;
  }
  [[nodiscard]] const Tensor& output(size_t i = 0) const { return graph_->tensor(op_->outputs[i]); }

  [[nodiscard]] size_t intermediate_count() const { return op_->intermediates.size(); }
  [[nodiscard]] const Tensor& intermediate(size_t i) const {
    return graph_->tensor(op_->intermediates[i]);
  }
  [[nodiscard]] ByteSpan custom_options() const { return op_->custom_options.bytes(); }

  [[nodiscard]] const Subgraph& graph() const { return *graph_; }
  [[nodiscard]] const Operator& op() const { return *op_; }

  // Null where the options table is missing or of another kind.
  template <typename Options>
  [[nodiscard]] const Options* options() const {
    using Traits = schema::BuiltinOptionsTraits<typename Options::TableType>;
    const bool matches = op_->options.type == Traits::enum_value;
    return matches ? static_cast<const Options*>(op_->options.value) : nullptr;
  }

  // A missing table reads as the defaults, for ops where runtimes agree on that.
  template <typename Options>
  [[nodiscard]] Options options_or_defaults() const {
    return options<Options>() == nullptr ? Options{} : *options<Options>();
  }

  // The fused activation of ADD, SUB, MUL or DIV; none for any other op.
  [[nodiscard]] Activation arithmetic_activation() const;

 private:
  const Subgraph* graph_;
  const Operator* op_;
};

// For code that can take a subgraph of one operator and no other.
inline Node only_node(const Subgraph& graph) {
  if (graph.operators.size() != 1) std::abort();
  return {graph, 0};
}

}  // namespace litecheck
