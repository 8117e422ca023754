#include "oracle/bounds.h"

#include <cfloat>
#include <cmath>
#include <limits>

#include "oracle/values.h"

namespace litecheck::oracle {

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

double float_sum_error(double magnitude_sum, double terms, double flush) {
  const double error = (terms + 2) * (kFloatUlp * magnitude_sum + flush);
  return magnitude_sum + error < FLT_MAX ? error : std::numeric_limits<double>::infinity();
}

}  // namespace litecheck::oracle
