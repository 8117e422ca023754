#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace litecheck::oracle {

// What errors in floats are measured against, where nothing derives a bound for them: the largest
// magnitude among them. Masks, such as -1e9, are left out, or nothing beside them could be wrong.
inline double common_magnitude(std::span<const double> values) {
  constexpr double kLeastMask = 0x1p26;
  double largest = 0;
  for (const double value : values) {
    if (std::abs(value) < kLeastMask) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

}  // namespace litecheck::oracle
