#include "oracle/rounding_rule.h"

#include <algorithm>
#include <array>
#include <vector>

#include "model/text.h"

namespace litecheck::oracle {
namespace {

struct ArithmeticRow {
  RoundingRule::Arithmetic arithmetic;
  std::string_view name;
  RoundingRule::Forming usual_forming;
  // The suffix of its variant, if it has one.
  std::string_view variant{};
  bool has_other_formings = true;
  double tolerance = 0;
};

// In the order of the enum.
constexpr auto kArithmetics = [] {
  using enum RoundingRule::Arithmetic;
  using enum RoundingRule::Forming;
  return std::to_array<ArithmeticRow>({
      {kDouble, "double", kInDouble},
      {kSingle, "single", kInDouble},
      {kFloat32, "float32", kInFloat, ":ties-away"},
      {kFloat64, "float64", kInDouble, ":ties-even"},
      {kMultiplier16, "multiplier16", kInDouble, ":carry"},
      // Two roundings of up to half a step each, and a mantissa that is off by up to 2^-15 of a
      // result of up to 256 steps.
      {kRndnu16, "rndnu16", kInFloat, "", /*has_other_formings=*/false, 1 + 0x1p-7},
  });
}();

const ArithmeticRow& row_of(RoundingRule::Arithmetic arithmetic) {
  return kArithmetics[static_cast<size_t>(arithmetic)];
}

}  // namespace

std::span<const RoundingRule> rounding_rules() {
  static const std::vector<RoundingRule> kRules = [] {
    using enum RoundingRule::Forming;
    std::vector<RoundingRule> rules;
    for (const ArithmeticRow& row : kArithmetics) {
      std::array formings{kInDouble, kProductInFloat, kInFloat};
      if (formings[0] != row.usual_forming) std::ranges::reverse(formings);
      for (const RoundingRule::Forming forming : formings) {
        rules.push_back({row.arithmetic, forming});
        if (!row.variant.empty()) rules.push_back({row.arithmetic, forming, true});
        if (!row.has_other_formings) break;
      }
    }
    return rules;
  }();
  return kRules;
}

std::string_view arithmetic_name(RoundingRule::Arithmetic arithmetic) {
  return row_of(arithmetic).name;
}

std::string rule_name(RoundingRule rule) {
  constexpr std::array kFormings{":double-multiplier", ":float-product", ":float-multiplier"};
  const ArithmeticRow& row = row_of(rule.arithmetic);
  std::string name(row.name);
  if (rule.forming != row.usual_forming) name += kFormings[static_cast<size_t>(rule.forming)];
  if (rule.is_variant) name += row.variant;
  return name;
}

std::optional<RoundingRule> parse_rule(std::string_view name) {
  const auto rule = std::ranges::find(rounding_rules(), lower_case(trimmed(name)), rule_name);
  return rule == rounding_rules().end() ? std::nullopt : std::optional(*rule);
}

bool stays_in_bounds(RoundingRule rule) { return tolerance_for(rule) == 0; }

double tolerance_for(RoundingRule rule) { return row_of(rule.arithmetic).tolerance; }

}  // namespace litecheck::oracle
