#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cases/choices.h"
#include "cases/spec.h"

namespace litecheck::cases {

// What kind of values an operand is filled with.
enum class Role : uint8_t {
  kActivation,
  kAddend,   // An int32 of which two can be added without overflow.
  kFactor,   // One of which two can be multiplied.
  kDivisor,  // Never 0.
  kWeights,  // Several scales are spread out below the one that they all start with.
  kBias,     // Takes its scales from the activation and the weights before it.
  kFixed,    // The layout has set its data.
};

// An operator and its operands, without data or output shapes: the oracle supplies the shapes.
struct Layout {
  Operator op;
  std::vector<Tensor> inputs{};
  std::vector<Role> roles{};
  // A last entry in the operator's list that is no tensor of its own: kAbsent, or the index of an
  // input that is used twice.
  std::optional<int32_t> last_operand{};
  std::vector<Tensor> outputs{};
  // For an op with a multiplier: the output scale at which that is 1, and the clamp that follows.
  double unit_scale = 0;
  Activation activation = Activation::NONE;
  // How many values one result depends on, if more than the oracle counts as its terms.
  double terms = 1;

  void add_input(Role role, Tensor tensor) {
    roles.push_back(role);
    inputs.push_back(std::move(tensor));
  }
};

// How the cases of one op are made and described.
struct OpCases {
  OpCode code;
  std::span<const DataType> types;
  // Sets the knobs.
  void (*draw)(Choices& choices, Spec& spec);
  // Must take any knob values, as the shrinker turns them one at a time. It may mend one that does
  // not fit the others, or return an invalid operator.
  Layout (*lay_out)(const Spec& spec);
  // For any valid node: the knobs that lay it out again, and what is derived from them. Sets the
  // same parameters for every node of a type.
  void (*describe)(const Node& node, Spec& spec);
  // The input whose type names the case.
  size_t data_input = 0;
};

inline constexpr std::array kFloatOnly{DataType::FLOAT32};
inline constexpr std::array kFloatAndQuantized{DataType::FLOAT32, DataType::UINT8, DataType::INT8,
                                               DataType::INT16};
inline constexpr std::array kAllTypes{DataType::FLOAT32, DataType::UINT8, DataType::INT8,
                                      DataType::INT16, DataType::INT32};

// The operator version that converters write for each type, where it is not 1.
struct Versions {
  int32_t int8 = 1;
  int32_t int16 = 1;
  int32_t int32 = 1;
};
Operator make_operator(const Spec& spec, Versions versions);

// In order of name.
std::span<const OpCases> all_ops();
// Null for an op without cases.
const OpCases* find_op(OpCode code);

}  // namespace litecheck::cases
