#pragma once

#include <optional>

#include "oracle/expectation.h"

// The ways in which kernels turn an integer accumulator into an output, bit for bit. Each gives
// results inside the oracle's intervals where it is used; they differ only near ties.
namespace litecheck::oracle {

struct RoundingRule {
  enum class Arithmetic : uint8_t {
    kDouble,        // The Q31 product rounds with ties upward, then the shift with ties away.
    kSingle,        // The Q31 product rounds once, with ties upward.
    kFloat32,       // The product in float32, then to an integer with ties to even.
    kFloat64,       // The product in float64, then to an integer with ties away from zero.
    kMultiplier16,  // As kSingle, with the mantissa rounded to Q15 and capped at 0x7FFF.
  };
  // How input scale * filter scale / output scale is worked out.
  enum class Forming : uint8_t { kInDouble, kProductInFloat, kInFloat };

  Arithmetic arithmetic = Arithmetic::kDouble;
  Forming forming = Forming::kInDouble;
  // The other tie rule for the float ones; for kMultiplier16, a carry in place of the cap.
  bool is_variant = false;

  friend bool operator==(const RoundingRule&, const RoundingRule&) = default;
};

// Of each arithmetic, the usual form comes first.
std::span<const RoundingRule> rounding_rules();
std::string_view arithmetic_name(RoundingRule::Arithmetic arithmetic);
// Such as "double", or "float64:float-product".
std::string rule_name(RoundingRule rule);
std::optional<RoundingRule> parse_rule(std::string_view name);

// The last step to one output element: accumulator * first * second / output_scale.
struct Requantization {
  int64_t accumulator;
  float first;
  float second;
  float output_scale;
};
// In steps from the zero point, unclamped.
int64_t apply(RoundingRule rule, const Requantization& step);

// Whether such ops requantize an accumulator at all.
bool requantizes(OpCode op, DataType type);
// A 16x8 sum in 64 bits, for which TensorFlow Lite has only kMultiplier16.
bool has_wide_accumulator(const Node& node);

// For each element of the output. Empty where the rule says nothing about the node, or the node
// has no one answer.
std::vector<Requantization> requantizations(RoundingRule rule, const Node& node,
                                            const Expectation& expectation);

// An expectation that allows the rule's results alone, where it has any.
std::optional<Expectation> expect_exactly(RoundingRule rule, const Node& node,
                                          const Expectation& expectation);

// What a build with `rule` does for this node: the two Q31 rules give way for a wide accumulator.
RoundingRule as_built(RoundingRule rule, const Node& node);

}  // namespace litecheck::oracle
