#pragma once

#include <vector>

#include "model/operands.h"
#include "model/result.h"
#include "oracle/interval.h"
#include "oracle/requantization.h"
#include "oracle/tier.h"

namespace litecheck::oracle {

// A reason from `check` starts with this if the node may well be legal in some runtime, but is of a
// form that the oracle does not judge. A target may then answer or refuse.
inline constexpr std::string_view kNotJudged = "litecheck does not judge ";

// What follows from a valid node's inputs and options.
struct Inferred {
  std::vector<Shape> output_shapes;
  // Terms that go into each output element.
  double terms = 1;
};

// One output in real units, before any activation.
struct RealOutput {
  std::vector<double> values;
  // How far each value may be off through float32 arithmetic; empty if not at all.
  std::vector<double> errors{};
  // In place of both: the very bytes, where nothing rounds. An exact type has its results here.
  std::optional<Buffer> stored{};
};
using RealOutputs = std::vector<RealOutput>;

// A braced list would copy the values.
inline RealOutputs only(RealOutput output) {
  RealOutputs outputs;
  outputs.push_back(std::move(output));
  return outputs;
}

// How far a correct kernel may be from a real value y, beyond its `errors` entry. The unit is the
// output's step, which is 1 unless it is quantized.
struct Allowance {
  // One entry, one for each index of the last axis, or one for each element.
  std::vector<double> absolute{0.0};
  // Times |y|.
  double relative = 0;
  Activation activation = Activation::NONE;
  // The op's mathematical range, which no error may leave.
  Interval range = kAllNumbers;
  Standing standing{};
  // Whether a result of 2^30 steps or more must saturate too, instead of being extreme. It is so
  // where 16-bit operands reach that with ordinary scales, and runtimes are known to wrap. An
  // infinite or NaN result of finite operands is then meant too, as at a pole.
  bool always_saturates = false;
};

struct Traits {
  // The axis of its weights that has an entry for each output channel.
  int32_t channel_axis = 0;
  // Whether its outputs must have its inputs' quantization.
  bool shares_quantization = false;
  // Whether it sums products in an accumulator.
  bool sums_products = false;
  // Whether an infinite input has a plain answer.
  bool takes_infinity = false;
  // Whether the largest finite float may then stand for an infinite result. LiteRT clamps to it in
  // ops that have a fused activation, and starts a maximum from it.
  bool may_clamp_infinity = false;
  // Whether IEEE 754 and TensorFlow give an answer for a NaN input.
  bool takes_nan = false;
  // For an op that is an activation and nothing else.
  Activation clamp = Activation::NONE;
};
inline constexpr Traits kMovesData{
    .shares_quantization = true, .takes_infinity = true, .takes_nan = true};
inline constexpr Traits kTakesAnyFloat{.takes_infinity = true, .takes_nan = true};

// For an op whose last step is an integer times a multiplier, which a rounding rule decides.
struct Requantizer {
  TypeSet types{};
  // One for each of the exact results, which are in steps from the zero point. Empty where the rule
  // says nothing about the node.
  std::vector<Requantization> (*steps)(RoundingRule rule, const Node& node,
                                       std::span<const double> results) = nullptr;
};

// An op's row: what it means. Each file under ops/ has a function `rows` that lists those of its
// family.
struct Rule {
  using Check = Result<Inferred> (*)(const Node& node);

  OpCode code;
  OperandList operands;
  // Of its data input.
  TypeSet types;
  // Every validity rule that the two above do not state. It ignores the outputs' stored shapes.
  Check check;
  // For a valid node whose inputs all carry data. An op with state gives the outputs of each of
  // its subgraph's invocations in turn.
  RealOutputs (*evaluate)(const Node& node);
  Allowance (*allow)(const Node& node, size_t output);
  Traits traits{};
  // How far each result may be off, before it is stored, where floats are float16. Null for an op
  // that only picks among its operands, or changes their sign.
  std::vector<double> (*half_errors)(const Node& node) = nullptr;
  Requantizer requantizer{};
  // For an op whose right answers are not one interval for each element: ties that may go either
  // way, or steps that build on earlier outputs. As `evaluate`, but it goes along with the outputs
  // that a target has shown as far as they are right. Those have the right sizes.
  RealOutputs (*follow)(const Node& node, std::span<const Buffer> shown) = nullptr;
};

// In order of name.
std::span<const Rule> all_rules();
// Null for an op that the oracle does not know.
const Rule* find_rule(OpCode code);

// The type that names a case of any node, even a malformed one: that of its data input.
DataType type_of(const Node& node);

}  // namespace litecheck::oracle
