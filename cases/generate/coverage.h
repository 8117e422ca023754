#pragma once

#include <string>
#include <vector>

#include "cases/generate/build.h"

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

// Keep one for a batch of cases, not one for each.
class PairCoverage {
 public:
  PairCoverage() = default;
  // From the `words` of another, which may be of another process.
  explicit PairCoverage(std::span<const uint64_t> words) : met_(words.begin(), words.end()) {}
  [[nodiscard]] std::span<const uint64_t> words() const { return met_; }

  // Counts a case that has one answer, unless most of its outputs saturate.
  void add(const Trial& trial, DataType type);
  PairCoverage& operator|=(const PairCoverage& other);

  // All cases must have been of this op and type. Lays out an operator for each pair that was not
  // reached, so call it once, for the report.
  [[nodiscard]] CoverageSummary summary(OpCode op, DataType type) const;

  friend bool operator==(const PairCoverage&, const PairCoverage&) = default;

 private:
  // A square of bits: for each feature value, a row of those that it has met. Empty at first.
  std::vector<uint64_t> met_;
};

}  // namespace litecheck::cases
