#pragma once

#include "cases/spec/choices.h"
#include "oracle/graph_trial.h"

namespace litecheck::cases {

// What graphs may be made of. An empty set allows anything.
struct GraphLimits {
  std::set<OpCode> ops{};
  std::set<DataType> types{};
  oracle::Criteria criteria{};
  // Whether the target has the memory for it.
  std::function<bool(const Case&)> fits{};
};

// Grows a graph on small whole numbers and scales that are powers of two, so that little is ever
// rounded. It takes an operator only if the oracle can still hold its outputs closely.
class GraphBuilder {
 public:
  GraphBuilder(Choices& choices, const GraphLimits& limits);

  Choices& choices() { return choices_; }
  [[nodiscard]] bool allows(OpCode op) const {
    return limits_.ops.empty() || limits_.ops.contains(op);
  }
  [[nodiscard]] bool allows(DataType type) const {
    return limits_.types.empty() || limits_.types.contains(type);
  }
  // Without its data.
  [[nodiscard]] Tensor like(int32_t index) const;
  [[nodiscard]] const Value& value(int32_t index) const { return values_.at(index); }
  [[nodiscard]] bool has(OpCode op) const {
    return std::ranges::contains(model_.main().operators, op, &Operator::code);
  }
  [[nodiscard]] bool is_constant(int32_t index) const {
    return model_.main().tensor(index).is_constant;
  }
  [[nodiscard]] const Operator& last_op() const { return model_.main().operators.back(); }
  [[nodiscard]] size_t size() const { return size_; }
  // The first input and every result, in order.
  [[nodiscard]] const std::vector<int32_t>& live() const { return live_; }

  // One that no other tensor need have.
  Quantization draw_quantization(DataType type, double scale);
  // Whole steps from the zero point, up to `reach` either way.
  Buffer draw_data(const Tensor& tensor, int32_t reach = 8);

  // Whatever no operator comes to read is left out in the end.
  int32_t add_input(Tensor tensor);
  int32_t add_constant(Tensor tensor);
  int32_t add_subgraph(Subgraph graph);

  // Works out the outputs' shapes. They get a quantization that loses nothing, if the op takes one.
  bool add(Operator op, std::vector<Tensor> outputs);
  // For an op of control flow, with what its outputs hold. Returns those.
  std::vector<int32_t> add_control(Operator op, std::vector<Tensor> outputs, Values values);
  // What a subgraph of one operator and one input makes of a value.
  [[nodiscard]] Result<Value> apply(const Subgraph& layer, const Value& input) const;

  // With one invocation.
  Case finish();

 private:
  int32_t add_tensor(Tensor tensor);
  [[nodiscard]] Result<Values> results_of_last();
  Quantization lossless_quantization(const Node& node, DataType type);

  Choices& choices_;
  const GraphLimits& limits_;
  Random random_;
  Model model_{{Subgraph{}}};
  std::map<int32_t, Value> values_;
  std::vector<int32_t> live_;
  // Operators that compute.
  size_t size_ = 0;
  double longest_sum_ = oracle::Surroundings{}.longest_sum;
};

}  // namespace litecheck::cases
