#pragma once

#include <span>

#include "oracle/expectation.h"

namespace litecheck::oracle {

struct Comparison {
  // Elements outside their interval.
  size_t wrong = 0;
  // The element that is furthest outside, if any is.
  size_t output = 0;
  size_t index = 0;

  // Whether that one is off by more than a fault in rounding could explain.
  bool is_gross = false;

  // The largest distance from an exact result, after the clamp, as a share of its bound. It is
  // above 1 for a wrong value, and 0 where nothing may be off and nothing is.
  double error = 0;
};

// `outputs` must have the expected sizes. NaN is right only where NaN is expected.
Comparison compare(const Expectation& expectation, std::span<const Buffer> outputs);

// Whether one element is right.
bool allows(const ExpectedOutput& expected, const Buffer& output, size_t index);

// "output 0 element 3: got 4, allowed 2..2 (real value 2)", for outputs with a wrong element.
std::string mismatch_text(const Expectation& expectation, std::span<const Buffer> outputs);

// The interval, as whole codes for an integer type. Both ends are NaN where the value must be.
inline Interval allowed_values(const ExpectedOutput& expected, size_t index) {
  const Interval allowed = expected.allowed(index);
  if (is_float(expected.type)) return allowed;
  return {std::ceil(allowed.low) + 0.0, std::floor(allowed.high) + 0.0};  // Adding 0 clears -0.
}

}  // namespace litecheck::oracle
