#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "oracle/rule.h"
#include "oracle/values.h"

namespace litecheck::oracle {

// What one output may hold, in stored values: codes for a quantized type.
struct ExpectedOutput {
  DataType type;
  Shape shape;
  // The stored value that stands for 0.
  double origin;
  // For each element the exact result, unrounded and unclamped, and the bound around it.
  std::vector<double> exact;
  std::vector<double> bounds;
  // Where the clamp may lie. These have two values when an activation's limit falls on a tie.
  Interval floor;
  Interval ceiling;

  // The clamp comes after the bound, so a result far past a limit allows that limit alone.
  [[nodiscard]] Interval allowed(size_t i) const {
    return {std::min(std::max(exact[i] - bounds[i], floor.low), ceiling.low),
            std::min(std::max(exact[i] + bounds[i], floor.high), ceiling.high)};
  }
};

struct Expectation {
  Tier tier = Tier::kTypical;
  // Why the tier is not typical.
  std::string reason{};
  // Empty for a node that fails `check`, and meaningless for any other extreme one.
  std::vector<ExpectedOutput> outputs{};
  // Elements whose result, after the activation, lies over a step outside the type's range.
  size_t saturated = 0;

  [[nodiscard]] bool is_valid() const { return !outputs.empty(); }
};

// All validity rules of the node's op, which the oracle must know.
Result<Signature> check(const Node& node);

// The node's op must be known, and its inputs must carry data.
Expectation expect(const Node& node);
// The same for a valid node, from what the rule's `evaluate` gave.
Expectation expect(const Node& node, RealOutputs real);

// Replaces the stored shapes of an operator's outputs with the ones that follow from its inputs.
Result<Signature> infer_shapes(Model& model, size_t operator_index = 0);

}  // namespace litecheck::oracle
