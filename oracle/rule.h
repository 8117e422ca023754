#pragma once

#include <vector>

#include "model/model.h"
#include "model/result.h"
#include "oracle/tier.h"

namespace litecheck::oracle {

// A reason from `check` starts with this if the node may well be legal in some runtime, but is of a
// form that the oracle does not judge. A target may then answer or refuse.
inline constexpr std::string_view kNotJudged = "litecheck does not judge ";

// What follows from a valid node's inputs and options.
struct Signature {
  std::vector<Shape> output_shapes;
  // Terms that go into each output element.
  double terms = 1;
};

// One output in real units, before any activation.
struct RealOutput {
  std::vector<double> values;
  // How far each value may be off through float32 arithmetic; empty if not at all.
  std::vector<double> errors{};
};
using RealOutputs = std::vector<RealOutput>;

// A braced list would copy the values.
inline RealOutputs only(RealOutput output) {
  RealOutputs outputs;
  outputs.push_back(std::move(output));
  return outputs;
}

// How far a correct kernel may be from a real value y, beyond its `errors` entry. The unit is the
// output's step, which is 1 for float32 and int32.
struct Allowance {
  // One entry, or one for each index of the last axis.
  std::vector<double> absolute{0.0};
  // Times |y|.
  double relative = 0;
  Activation activation = Activation::NONE;
  Standing standing{};
  // Whether a result of 2^30 steps or more must saturate too, instead of being extreme. It is so
  // where 16-bit operands reach that with ordinary scales, and runtimes are known to wrap.
  bool always_saturates = false;
};

// What the quantization rules ask of a model that uses the op.
struct Traits {
  // For an op whose input 1 is weights.
  struct Weights {
    int32_t channel_axis;
    size_t bias_input;
  };
  std::optional<Weights> weights{};
  bool shares_quantization = false;
};
inline constexpr Traits kSharesQuantization{.shares_quantization = true};

// The meaning of one op.
struct Rule {
  OpCode code;
  // Every validity rule, except that the outputs' stored shapes are not looked at.
  Result<Signature> (*check)(const Node& node);
  // For a valid node whose inputs all carry data.
  RealOutputs (*evaluate)(const Node& node);
  Allowance (*allow)(const Node& node);
  Traits traits{};
};

// Null for an op that the oracle does not know.
const Rule* find_rule(OpCode code);

}  // namespace litecheck::oracle
