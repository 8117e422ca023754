#pragma once

#include "oracle/rule.h"

namespace litecheck::oracle {

// Where each end of an output's clamp may lie, in stored values.
struct Clamp {
  Interval floor;
  Interval ceiling;
};

// The real limits of the allowance's activation and range together.
Interval real_limits(const Allowance& allowance);

// For an integer output. A kernel divides each limit by the scale in float32 and rounds it, and
// `tolerance` steps either side of it are right too.
Clamp clamp_codes(Interval limits, const Tensor& output, double tolerance = 0);

}  // namespace litecheck::oracle
