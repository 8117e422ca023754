#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "model/vectorized.h"
#include "oracle/criteria.h"
#include "oracle/rule.h"
#include "oracle/values.h"

namespace litecheck::oracle {

// What one output may hold, in stored values: codes for a quantized type.
struct ExpectedOutput {
  DataType type;
  Shape shape;
  // The stored value that stands for 0.
  double origin;
  // For each element the exact result, unrounded and unclamped, and the bound around it. A result
  // that is infinite or NaN has a bound of 0.
  std::vector<double> exact;
  std::vector<double> bounds;
  // Where the clamp may lie. These have two values when an activation's limit falls on a tie, or
  // when the largest finite float may stand for infinity.
  Interval floor;
  Interval ceiling;
  // For an exact type, the one right answer. The numbers above are then only for showing.
  Buffer bytes{};

  // The clamp comes after the bound, so a result far past a limit allows that limit alone. Both
  // ends are NaN for a result that must be NaN.
  [[nodiscard, gnu::always_inline]] Interval allowed(size_t i) const {
    return clamped(exact[i] - bounds[i], exact[i] + bounds[i]);
  }
  [[nodiscard, gnu::always_inline]] Interval clamped(double low, double high) const {
    return {kept_between(low, floor.low, ceiling.low),
            kept_between(high, floor.high, ceiling.high)};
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
  // Set where the rule has `follow`: what holds, given the outputs that a target has shown.
  std::function<Expectation(std::span<const Buffer> shown)> given{};

  [[nodiscard]] bool is_valid() const { return !outputs.empty(); }
  // Whether it is of a form that some runtime may take, and that the oracle has no rule for.
  [[nodiscard]] bool is_unknown_form() const { return reason.starts_with(kNotJudged); }
};

// All validity rules of the node's op.
Result<Inferred> check(const Node& node);

// The node's inputs must carry data.
Expectation expect(const Node& node, const Criteria& criteria = {});
// The same for a valid node without float16, from what the rule's `evaluate` gave.
Expectation expect(const Node& node, RealOutputs real, const Criteria& criteria);

// Replaces the stored shapes of an operator's outputs with the ones that follow from its inputs.
Result<Inferred> infer_shapes(Subgraph& graph, size_t operator_index);

}  // namespace litecheck::oracle
