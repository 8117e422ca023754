#pragma once

#include <string>
#include <vector>

#include "cases/spec/spec.h"
#include "model/result.h"

namespace litecheck::cases {

// The values that a parameter can have in a case of the type, at the widest.
struct Domain {
  double least;
  double most;
};
Domain domain_of(const Parameter& parameter, DataType type);

// A test of one parameter, such as "padding = SAME", "stride_w > 1" or "channels % 8 != 0".
struct Condition {
  enum class Relation : uint8_t { kEqual, kNotEqual, kLess, kAtMost, kGreater, kAtLeast };

  const Parameter* parameter;
  Relation relation;
  double value;
  // If not 0, the parameter's remainder is compared.
  int32_t modulus = 0;

  [[nodiscard]] Condition negated() const;
  [[nodiscard]] bool holds_for(double parameter_value) const;
  // Whether it holds for every value that the parameter can have in a case of the type.
  [[nodiscard]] bool always_holds(DataType type) const;
  // False for an invalid case, which has no parameters.
  [[nodiscard]] bool holds(const Spec& spec) const {
    return !spec.entries().empty() && holds_for(spec.get(*parameter));
  }
  friend bool operator==(const Condition&, const Condition&) = default;
};

// All must hold.
using Conditions = std::vector<Condition>;

bool all_hold(const Conditions& conditions, const Spec& spec);
bool share_a_family(const Conditions& first, const Conditions& second);
std::string to_text(const Condition& condition);
std::string to_text(const Conditions& conditions);

// Reads what `to_text` writes, in any letter case, for the parameters that `example` has.
Result<Conditions> parse_conditions(std::string_view text, const Spec& example);

}  // namespace litecheck::cases
