#pragma once

#include <cmath>
#include <limits>

namespace litecheck::oracle {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Closed at both ends. With NaN at both it holds NaN and nothing else.
struct Interval {
  double low;
  double high;

  // Without branches, so that a loop over it is vectorized.
  [[nodiscard]] bool contains(double value) const {
    const bool is_inside = (value >= low) & (value <= high);
    const bool wants_nan = std::isnan(low);
    const bool is_nan = std::isnan(value);
    return is_inside | (wants_nan & is_nan);
  }
};

inline constexpr Interval kAllNumbers{-kInfinity, kInfinity};

}  // namespace litecheck::oracle
