#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Greedy non-maximum suppression, for the ops that detect boxes.
namespace litecheck::kernels::suppression {

struct Box {
  float top;
  float left;
  float bottom;
  float right;
};

// Only candidates with the same label suppress each other.
struct Candidate {
  size_t box;
  size_t label;
  float score;
};

struct Settings {
  size_t limit;
  size_t limit_per_label = SIZE_MAX;
  // The largest intersection over union that does not suppress.
  float overlap_limit;
  // If positive, a smaller overlap lowers the score, which must stay above `score_floor`.
  float sigma = 0;
  float score_floor = 0;
};

// Moves those that are kept to the front, best first and the earlier of equals first.
std::span<const Candidate> keep_best(std::span<Candidate> candidates, std::span<const Box> boxes,
                                     const Settings& settings);

}  // namespace litecheck::kernels::suppression
