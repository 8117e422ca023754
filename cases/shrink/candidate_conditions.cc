#include "cases/shrink/candidate_conditions.h"

#include <algorithm>
#include <cmath>

namespace litecheck::cases {
namespace {

// Conditions on one parameter, fitted to the range of its failing values. Bounds
// are rounded outward, so that they also hold for the failures of another seed. Plainest first.
Conditions conditions_on_range(const Parameter& parameter, double low, double high) {
  using Kind = Parameter::Kind;
  using enum Condition::Relation;
  Conditions all;
  const auto add = [&](Condition::Relation relation, double value, int32_t modulus = 0) {
    all.push_back({&parameter, relation, value, modulus});
  };
  const auto power_above = [](double value) { return std::ldexp(2, std::ilogb(value)); };
  switch (parameter.kind) {
    case Kind::kChoice:
      add(kEqual, low);
      for (size_t label = 0; label < parameter.labels.size(); ++label) {
        add(kNotEqual, static_cast<double>(label));
      }
      break;
    case Kind::kCount:
      add(kGreater, low - 1);
      add(kEqual, low);
      if (high > 0) add(kLess, high < 4 ? high + 1 : power_above(high));
      for (const int32_t modulus : {2, 4, 8, 16, 32}) {
        // Among a few small values, any remainder is met by chance.
        if (high == 0 ||
            (high <= 2 * modulus && (parameter.family == "rank" || parameter.family == "axes")))
          break;
        add(kEqual, 0, modulus);
        add(kNotEqual, 0, modulus);
      }
      break;
    case Kind::kZeroPoint:
      add(kNotEqual, 0);
      add(kGreater, 0);
      add(kLess, 0);
      add(kEqual, low);
      add(kGreater, low - 1);
      add(kLess, high + 1);
      break;
    case Kind::kReal:
      if (parameter.use != Use::kData) {
        add(kNotEqual, 1);
        add(kEqual, 1);
      }
      add(kGreater, 1);
      add(kLess, 1);
      if (std::isnormal(low)) add(kAtLeast, power_above(low) / 4);
      if (std::isnormal(high)) add(kLess, power_above(high));
      break;
  }
  return all;
}

}  // namespace

Conditions conditions_true_of_all(const std::vector<Spec>& failing) {
  Conditions conditions;
  std::vector<double> values(failing.size());
  for (const auto& [parameter, ignored] : failing.front().entries()) {
    if (parameter->use == Use::kHiddenKnob) continue;
    std::ranges::transform(failing, values.begin(),
                           [&](const Spec& spec) { return spec.get(*parameter); });
    const auto [low, high] = std::ranges::minmax(values);
    for (const Condition& condition : conditions_on_range(*parameter, low, high)) {
      if (std::ranges::all_of(values, [&](double value) { return condition.holds_for(value); })) {
        conditions.push_back(condition);
      }
    }
  }
  return conditions;
}

}  // namespace litecheck::cases
