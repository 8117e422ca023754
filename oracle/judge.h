#pragma once

#include <span>

#include "oracle/expectation.h"

namespace litecheck::oracle {

struct Verdict {
  // Elements outside their interval.
  size_t wrong = 0;
  // The element that is furthest outside, if any is.
  size_t output = 0;
  size_t index = 0;
  double got = 0;
  // Whether that one is off by more than a fault in rounding could explain.
  bool is_gross = false;
};

// `outputs` must have the expected sizes. NaN is never inside an interval.
Verdict judge(const Expectation& expectation, std::span<const Buffer> outputs);

// The largest distance from an exact result, after the clamp, as a share of its bound. It is above
// 1 for a wrong value, and 0 where nothing may be off and nothing is.
double largest_error(const Expectation& expectation, std::span<const Buffer> outputs);

// The interval as whole codes, for an integer type.
Interval allowed_values(const ExpectedOutput& expected, size_t index);

}  // namespace litecheck::oracle
