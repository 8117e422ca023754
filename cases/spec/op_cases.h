#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cases/spec/choices.h"
#include "cases/spec/spec.h"
#include "oracle/rule.h"

namespace litecheck::cases {

// What kind of values an operand is filled with.
enum class Content : uint8_t {
  kActivation,
  kAddend,     // An int32 of which two can be added without overflow.
  kFactor,     // One of which two can be multiplied.
  kDivisor,    // Never 0.
  kComparand,  // It and the operand before it often have equal or neighbouring values.
  kWeights,    // Several scales are spread out below the one that they all start with.
  kBias,       // Takes its scales from the activation and the weights before it.
  kFixed,      // The layout has set its data.
};

// An operator and its operands, without data or output shapes: the oracle supplies the shapes.
struct Layout {
  Operator op;
  std::vector<Tensor> inputs{};
  std::vector<Content> contents{};

  std::vector<Tensor> outputs{};
  // For an op with a multiplier: the output scale at which that is 1, and the clamp that follows.
  double unit_scale = 0;
  Activation activation = Activation::NONE;
  // How many values one result depends on, if more than the oracle counts as its terms.
  double terms = 1;
  // For values that no content describes. Both get the operator with its inputs filled. The first
  // aims fresh data at the op's faults. The second also sees what the shrinker has carried over,
  // and changes only the values that the op cannot take, such as an index out of range.
  std::function<void(Subgraph& graph, Random& random)> draw_data{};
  std::function<void(Subgraph& graph)> mend_data{};
  // For an op with state. Each invocation feeds other values.
  size_t invocations = 1;
  std::vector<Tensor> intermediates{};

  void add_input(Content content, Tensor tensor) {
    contents.push_back(content);
    add_operand(static_cast<int32_t>(inputs.size()));
    inputs.push_back(std::move(tensor));
  }
  // An operand that is no tensor of its own: an earlier input again, or kAbsent for an optional
  // one.
  void add_operand(int32_t input) { op.inputs.push_back(input); }
};

// An op's row: how its cases are made and described. Each file under cases/ops has a function
// `rows` that lists those of its family.
struct OpCases {
  OpCode code;

  // Sets the knobs.
  void (*draw)(Choices& choices, Spec& spec);
  // Must take any knob values, as the shrinker turns them one at a time. It may mend one that does
  // not fit the others, or return an invalid operator.
  Layout (*lay_out)(const Spec& spec);
  // For any valid node: the knobs that lay it out again, and what is derived from them. Sets the
  // same parameters for every node of a type.
  void (*describe)(const Node& node, Spec& spec);
  // What the converter writes for a valid node whose output is quantized at last. It follows
  // tflite/converter/tools/versioning/op_version.cc, oddities included, as delegates decline
  // versions above their own.
  int32_t (*version)(const Node& node);

  // Cases are made of whatever the oracle judges.
  [[nodiscard]] const OperandList& operands() const { return oracle::find_rule(code)->operands; }
  [[nodiscard]] TypeSet types() const { return oracle::find_rule(code)->types; }
};

// The `version` of an op whose first input's type alone decides it.
template <int32_t kInt8 = 1, int32_t kInt16 = 1>
int32_t version_by_type(const Node& node) {
  const DataType type = node.input(0).type;
  return type == DataType::INT8 ? kInt8 : type == DataType::INT16 ? kInt16 : 1;
}
inline int32_t first_version(const Node& /*node*/) { return 1; }

}  // namespace litecheck::cases
