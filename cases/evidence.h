#pragma once

#include <span>
#include <vector>

#include "cases/condition.h"

// From cases that fail and cases that pass, to the conditions that a failure needs.
namespace litecheck::cases {

// What running variants of one smallest case has shown.
struct Evidence {
  std::vector<Spec> failing;
  // One knob differs, and no values made it fail.
  std::vector<Spec> passing_knobs;
  // Only the values differ.
  std::vector<Spec> passing_values;

  void add(const Evidence& other);
};

// The cases of the campaign. They never confirm a condition, but they decide between conditions
// that the variants confirm equally.
struct Background {
  std::vector<const Spec*> failing;
  std::span<const Spec> passing;
};

struct Explanation {
  // Each holds for every failing case of the evidence, and not for some passing variant.
  Conditions conditions;
  // The families of the parameters that the failure needs, sorted.
  std::vector<std::string_view> families;
  // The passing knob variants that meet the conditions all the same.
  size_t unexplained = 0;
};

// `evidence.failing` must not be empty.
Explanation explain(const Evidence& evidence, const Background& background);

}  // namespace litecheck::cases
