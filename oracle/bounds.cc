#include "oracle/bounds.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "model/half.h"

namespace litecheck::oracle {

double round_to_half(double value) { return std::isnan(value) ? value : from_half(to_half(value)); }

double half_conversion_error(double value) {
  const double size = std::abs(value);
  if (!std::isfinite(size)) return 0;
  return size < kFloat16.flush ? size : kFloat16.ulp * size;
}

double half_product_error(double left, double right) {
  const double right_error = half_conversion_error(right);
  return half_conversion_error(left) * (std::abs(right) + right_error) +
         std::abs(left) * right_error;
}

double double_rounding_error(double multiplier) {
  // A multiplier in [2^-(s+1), 2^-s) shifts right by s, so the error is the power of two at or
  // below it. Near a power of two, s depends on how the multiplier was formed: take the worse.
  if (multiplier * (1 - kMultiplierError) >= 0.5) return 0;
  constexpr uint64_t kExponentBits = uint64_t{0x7FF} << 52;
  const auto bits = std::bit_cast<uint64_t>(multiplier * (1 + kMultiplierError));
  return std::min(std::bit_cast<double>(bits & kExponentBits), 0.25);
}

Allowance requantized(std::span<const double> multipliers) {
  Allowance allowance{.absolute = {}, .relative = kMultiplierError};
  allowance.absolute.reserve(multipliers.size());
  for (const double multiplier : multipliers) {
    allowance.absolute.push_back(kHalfStep + double_rounding_error(multiplier));
    allowance.standing.extreme_if(multiplier >= 0x1p30, "a multiplier of 2^30 or more");
  }
  return allowance;
}

Allowance requantized_by_either(double first, double second) {
  Allowance allowance = requantized(std::array{first, second});
  allowance.absolute = {std::ranges::max(allowance.absolute)};
  return allowance;
}

}  // namespace litecheck::oracle
