#include "oracle/clamp.h"

#include <algorithm>
#include <cmath>

#include "oracle/bounds.h"
#include "oracle/values.h"

namespace litecheck::oracle {

Interval real_limits(const Allowance& allowance) {
  const Interval limits = activation_limits(allowance.activation);
  return {std::max(limits.low, allowance.range.low), std::min(limits.high, allowance.range.high)};
}

Clamp clamp_codes(Interval limits, const Tensor& output, double tolerance) {
  const auto inside = [range = code_range(output.type)](double code) {
    return std::clamp<double>(code, range.min, range.max);
  };
  const auto codes_near = [&](double limit) {
    const double code = inside(limit / step_of(output) + origin_of(output));
    const double rounding =
        std::isinf(limit) ? 0 : kHalfStep + 2 * kFloatUlp * std::abs(code - origin_of(output));
    const double bound = std::max(rounding, tolerance);
    return Interval{inside(std::ceil(code - bound)), inside(std::floor(code + bound))};
  };
  return {codes_near(limits.low), codes_near(limits.high)};
}

}  // namespace litecheck::oracle
