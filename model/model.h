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

// Whether it is a custom op to which the schema gives a code of litecheck's own.
constexpr bool is_known_custom(OpCode code) {
  return code == OpCode::TFLite_Detection_PostProcess || code == OpCode::Convolution2DTransposeBias;
}

// Stands for an optional operand that is left out.
inline constexpr int32_t kAbsent = -1;

struct Operator {
  OpCode code = OpCode::ADD;
  int32_t version = 1;
  std::vector<int32_t> inputs{};
  std::vector<int32_t> outputs{};
  schema::BuiltinOptionsUnion options{};
  // Of an op whose code is CUSTOM.
  std::string custom_name{};
  Buffer custom_options{};
  // Tensors without data, which hold the quantization of values inside the op.
  std::vector<int32_t> intermediates{};

  friend bool operator==(const Operator&, const Operator&) = default;
};

// What one invocation gives to one graph input. Another shape than before resizes the input.
struct Feed {
  Shape shape;
  Buffer data;

  friend bool operator==(const Feed&, const Feed&) = default;
};

// Operators are in execution order. A subgraph is *bound* when each of its inputs carries data.
struct Subgraph {
  std::vector<Tensor> tensors;
  std::vector<Operator> operators;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  std::string name{};
  // Of a bound subgraph that is invoked again, with its state kept: for each later invocation, a
  // feed for each input. Its results are the outputs of one invocation after those of another.
  std::vector<std::vector<Feed>> later_feeds{};

  [[nodiscard]] size_t invocation_count() const { return 1 + later_feeds.size(); }

  [[nodiscard]] const Tensor& tensor(int32_t index) const {
    return tensors[static_cast<size_t>(index)];
  }
  [[nodiscard]] Tensor& tensor(int32_t index) { return tensors[static_cast<size_t>(index)]; }

  friend bool operator==(const Subgraph&, const Subgraph&) = default;
};

// A named way into a subgraph, with names for its inputs and outputs.
struct Signature {
  using TensorNames = std::vector<std::pair<std::string, uint32_t>>;

  std::string key;
  uint32_t subgraph = 0;
  TensorNames inputs{};
  TensorNames outputs{};

  friend bool operator==(const Signature&, const Signature&) = default;
};

// What a .tflite file holds. There is at least one subgraph.
struct Model {
  std::vector<Subgraph> subgraphs;
  std::vector<Signature> signatures{};

  // The one that a runtime invokes.
  [[nodiscard]] const Subgraph& main() const { return subgraphs.front(); }
  [[nodiscard]] Subgraph& main() { return subgraphs.front(); }

  friend bool operator==(const Model&, const Model&) = default;
};

// A subgraph of one operator, whose tensors are its operands in order. Operands that are not
// constants become its inputs.
Subgraph single_op_graph(Operator op, std::vector<Tensor> inputs, std::vector<Tensor> outputs);

// One operator of a valid subgraph, alone. What it reads keeps its data, and is an input unless it
// is a constant or a variable.
Subgraph cut_out(const Subgraph& graph, size_t operator_index);

}  // namespace litecheck
