#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "oracle/interval.h"
#include "oracle/tier.h"

// Greedy non-maximum suppression: keep the best candidate, drop those that overlap it, and repeat.
// Equal scores, and comparisons that rounding can turn, leave several right answers.
namespace litecheck::oracle::suppression {

// A box along one axis. A kernel may have each end off by `error`.
struct Side {
  double low;
  double high;
  double error = 0;
};
using Box = std::array<Side, 2>;

struct Candidate {
  size_t box;
  // Only those with the same label suppress each other.
  size_t label;
  Interval score;
  // Whether a kernel may or may not have suppressed it.
  bool is_doubtful = false;
};

struct Contest {
  std::span<const Box> boxes;
  std::vector<Candidate> candidates;
  size_t limit;
  size_t limit_per_label = SIZE_MAX;
  // A score must be above it.
  double score_floor;
  // An intersection over union above its low end may suppress, and one above its high end must.
  Interval overlap_limit;
  // If positive, an overlap v that does not suppress multiplies the score by exp(-v²/(2 sigma)).
  double sigma = 0;
};

// What a target has shown, if anything.
struct Shown {
  // Its entries are compared in turn.
  using Distance = std::array<double, 3>;

  double count = 0;
  // How far the target's choice for a place is from a candidate.
  std::function<Distance(size_t place, const Candidate&)> distance{};
};

// Of the right answers, the one that stays closest to what was shown.
std::vector<Candidate> keep_best(Contest contest, const Shown& shown);

// Within which the bound on an overlap holds.
Standing rate_boxes(std::span<const Box> boxes);

}  // namespace litecheck::oracle::suppression
