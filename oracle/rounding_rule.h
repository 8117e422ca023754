#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// The ways in which kernels turn an integer accumulator into an output, and their names.
namespace litecheck::oracle {

struct RoundingRule {
  enum class Arithmetic : uint8_t {
    kDouble,        // The Q31 product rounds with ties upward, then the shift with ties away.
    kSingle,        // The Q31 product rounds once, with ties upward.
    kFloat32,       // The product in float32, then to an integer with ties to even.
    kFloat64,       // The product in float64, then to an integer with ties away from zero.
    kMultiplier16,  // As kSingle, with the mantissa rounded to Q15 and capped at 0x7FFF.
    kRndnu16,       // The shift rounds first, to 16 bits, then that Q15 product. Ties go upward.
  };
  // How input scale * filter scale / output scale is worked out.
  enum class Forming : uint8_t { kInDouble, kProductInFloat, kInFloat };

  Arithmetic arithmetic = Arithmetic::kDouble;
  Forming forming = Forming::kInDouble;
  // The other tie rule for the float ones; for kMultiplier16, a carry in place of the cap.
  bool is_variant = false;

  [[nodiscard]] bool is_q31() const { return arithmetic <= Arithmetic::kSingle; }

  friend bool operator==(const RoundingRule&, const RoundingRule&) = default;
};

// Of each arithmetic, the usual form comes first.
std::span<const RoundingRule> rounding_rules();
std::string_view arithmetic_name(RoundingRule::Arithmetic arithmetic);
// Such as "double", or "float64:float-product".
std::string rule_name(RoundingRule rule);
std::optional<RoundingRule> parse_rule(std::string_view name);

// Whether the rule's results lie inside the oracle's default intervals, where it is used.
bool stays_in_bounds(RoundingRule rule);
// The Criteria::tolerance under which they always do; 0 if they need none.
double tolerance_for(RoundingRule rule);

}  // namespace litecheck::oracle
