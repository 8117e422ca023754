#pragma once

#include <algorithm>

#include "oracle/interval.h"

// Each result holds all that its operands can give, apart from float64's own rounding.
namespace litecheck::oracle {

inline Interval exactly(double value) { return {value, value}; }
inline Interval widened(Interval value, double error) {
  return {value.low - error, value.high + error};
}
inline Interval hull(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}
inline Interval clamped(Interval value, Interval limits) {
  return {std::min(std::max(value.low, limits.low), limits.high),
          std::min(std::max(value.high, limits.low), limits.high)};
}

inline double centre_of(Interval value) { return (value.low + value.high) / 2; }
inline double radius_of(Interval value) { return (value.high - value.low) / 2; }
inline double magnitude_of(Interval value) { return std::max(-value.low, value.high); }

inline Interval operator+(Interval a, Interval b) { return {a.low + b.low, a.high + b.high}; }
inline Interval operator-(Interval a, Interval b) { return {a.low - b.high, a.high - b.low}; }
inline Interval operator*(Interval a, Interval b) {
  const auto times = [&](double factor) {
    return hull(exactly(a.low * factor), exactly(a.high * factor));
  };
  return hull(times(b.low), times(b.high));
}

}  // namespace litecheck::oracle
