#pragma once

#include <array>
#include <bitset>
#include <string>
#include <vector>

#include "cases/build.h"

// Which pairs of feature values the cases of one op and type have reached. A feature is a knob,
// and its values are a few classes: `stride_w` is 1, 2, 3 or more, and `channels` is 1, 2 to 7, a
// multiple of 8, or more with a tail.
namespace litecheck::cases {

struct CoverageSummary {
  size_t reached = 0;
  // Pairs that some valid operator has.
  size_t reachable = 0;
  // The difference, such as "batch > 3 with bias = absent".
  std::vector<std::string> missed{};
};

// Trivially copyable, and 1.5 KB: keep one for a batch of cases, not one for each.
class PairCoverage {
 public:
  static constexpr size_t kMaxValues = 96;

  // Counts a case that has one answer, unless most of its outputs saturate.
  void add(const Trial& trial);
  PairCoverage& operator|=(const PairCoverage& other);

  // All cases must have been of this op and type. Lays out an operator for each pair that was not
  // reached, so call it once, for the report.
  [[nodiscard]] CoverageSummary summary(OpCode op, DataType type) const;

  friend bool operator==(const PairCoverage&, const PairCoverage&) = default;

 private:
  // For each feature value, those that it has met.
  std::array<std::bitset<kMaxValues>, kMaxValues> met_{};
};

}  // namespace litecheck::cases
