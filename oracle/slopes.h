#pragma once

#include "oracle/rule.h"

// How an op's results move when its operands do.
namespace litecheck::oracle {

enum class Slope : uint8_t {
  kUnknown,
  // Each result has one element of each operand, and only rises or falls with it on either side of
  // 0.
  kMonotone,
  // No result falls when any element rises.
  kRising,
  // It gives the place of the largest element, or of the smallest.
  kPicks,
  // `spread` bounds it.
  kBounded,
};
Slope slope_of(const Node& node);

// Whether a valid node has right answers that no one interval for each element holds: an op that
// picks among equals, or a steep curve of a denormal, which may be flushed.
bool has_ties(const Node& node);

// For each input, how far each element may be from the node's own, in real units. Empty if not at
// all.
using Radii = std::vector<std::vector<double>>;
// How far each real result can then be from the node's own. The node must be valid.
Result<std::vector<double>> spread(const Node& node, const Radii& radii);

}  // namespace litecheck::oracle
