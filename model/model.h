#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/tensor.h"

namespace litecheck {

using schema::Activation;
using schema::OpCode;
using schema::Padding;

// The format's upper-case name, or "OP_<number>" for one that the schema does not list.
std::string op_name(OpCode code);
std::optional<OpCode> parse_op(std::string_view name);

// Stands for an optional operand that is left out.
inline constexpr int32_t kAbsent = -1;

struct Operator {
  OpCode code = OpCode::ADD;
  int32_t version = 1;
  std::vector<int32_t> inputs{};
  std::vector<int32_t> outputs{};
  schema::OptionsUnion options{};
  std::string custom_name{};

  friend bool operator==(const Operator&, const Operator&) = default;
};

// The main subgraph of a .tflite file. Operators are in execution order.
struct Model {
  std::vector<Tensor> tensors;
  std::vector<Operator> operators;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;

  [[nodiscard]] const Tensor& tensor(int32_t index) const {
    return tensors[static_cast<size_t>(index)];
  }
  [[nodiscard]] Tensor& tensor(int32_t index) { return tensors[static_cast<size_t>(index)]; }

  friend bool operator==(const Model&, const Model&) = default;
};

// A model of one operator, whose tensors are its operands in order. Operands that are not
// constants become the graph's inputs.
Model single_op_model(Operator op, std::vector<Tensor> inputs, std::vector<Tensor> outputs);

// One operator of a valid model, alone. What it reads keeps its data, and is a graph input unless
// it is a constant.
Model cut_out(const Model& model, size_t operator_index);

// One operator with its tensors, in a model that has passed `validate`.
class Node {
 public:
  explicit Node(const Model& model, size_t index = 0)
      : model_(&model), op_(&model.operators[index]) {}

  [[nodiscard]] OpCode code() const { return op_->code; }
  [[nodiscard]] size_t input_count() const { return op_->inputs.size(); }
  [[nodiscard]] size_t output_count() const { return op_->outputs.size(); }
  [[nodiscard]] bool has_input(size_t i) const {
    return i < input_count() && op_->inputs[i] != kAbsent;
  }
  [[nodiscard]] const Tensor& input(size_t i) const { return model_->tensor(op_->inputs[i]); }
  [[nodiscard]] const Tensor& output(size_t i = 0) const { return model_->tensor(op_->outputs[i]); }

  // Null where the options table is missing or of another kind.
  template <typename Options>
  [[nodiscard]] const Options* options() const {
    const bool matches =
        op_->options.type == schema::OptionsTraits<typename Options::TableType>::enum_value;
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
  const Model* model_;
  const Operator* op_;
};

}  // namespace litecheck
