#pragma once

#include <set>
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

struct Counts {
  double failing = 0;
  double passing = 0;

  friend Counts operator-(Counts a, Counts b) {
    return {a.failing - b.failing, a.passing - b.passing};
  }
  [[nodiscard]] double total() const { return failing + passing; }
  [[nodiscard]] double failure_rate() const { return failing / std::max(total(), 1.0); }
};

// Whether it makes an option, a size or a zero point leave its simplest value. Scales and values
// are left out, because one fault has many smallest forms in those.
bool is_need(const Condition& condition);

struct Explanation {
  // Each holds for every failing case of the evidence, and not for some passing variant.
  Conditions conditions;
  // The families of the conditions that are needs.
  std::set<std::string_view> needs;
  // The passing knob variants that meet the conditions all the same.
  size_t unexplained = 0;
};

// `evidence.failing` must not be empty.
Explanation explain(const Evidence& evidence, const Background& background);

}  // namespace litecheck::cases
