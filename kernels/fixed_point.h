#pragma once

#include <litecheck/target.h>

#include <algorithm>
#include <cstdint>

#include "kernels/rounding.h"
#include "model/result.h"

constexpr bool operator==(litecheck_multiplier a, litecheck_multiplier b) {
  return a.mantissa == b.mantissa && a.shift == b.shift;
}

namespace litecheck::kernels {

using Multiplier = litecheck_multiplier;

// Within 2^-31 of `real`, relatively. Below 2^-32 it gives 0, as no int32 times it reaches a half.
// Refuses negative and non-finite values.
Result<Multiplier> quantize_multiplier(double real);
// As above for 0 <= real < 1, and the shift is never positive.
Result<Multiplier> quantize_multiplier_below_one(double real);

// value * 2^shift for any shift >= 0.
constexpr int32_t saturating_shift_left(int32_t value, int32_t shift) {
  return saturate_to_int32(int64_t{value} << std::min(shift, 32));
}

// a * b / 2^31, with ties upward.
constexpr int32_t multiply_q31(int32_t a, int32_t b) {
  return saturate_to_int32((int64_t{a} * b + (int64_t{1} << 30)) >> 31);
}

// value / 2^shift for any shift >= 0, with ties away from zero.
constexpr int32_t rounding_shift_right(int32_t value, int32_t shift) {
  if (shift == 0) return value;
  shift = std::min(shift, 33);
  const int64_t half = int64_t{1} << (shift - 1);
  return static_cast<int32_t>((value + half - (value < 0 ? 1 : 0)) >> shift);
}

// value * multiplier for any shift. Results of 2^30 or more in magnitude may be cut short, but
// never below 2^30 and never with the wrong sign.
constexpr int32_t rescale(int32_t value, Multiplier multiplier, Rounding rounding) {
  const auto [mantissa, shift] = multiplier;
  if (shift > 0) return multiply_q31(saturating_shift_left(value, shift), mantissa);
  if (rounding == Rounding::kDouble) {
    return rounding_shift_right(multiply_q31(value, mantissa), -shift);
  }
  const int32_t total_shift = std::clamp(31 - shift, 31, 63);
  const int64_t half = int64_t{1} << (total_shift - 1);
  return static_cast<int32_t>((int64_t{value} * mantissa + half) >> total_shift);
}

// The 16x8 rule: the mantissa is cut to 15 bits, so that a 48-bit accumulator times it fits in 64,
// and the product rounds once with ties upward. Larger accumulators saturate first.
constexpr int32_t rescale_wide(int64_t value, Multiplier multiplier) {
  const int64_t product = std::clamp(value, -kWideAccumulatorLimit, kWideAccumulatorLimit) *
                          mantissa_q15(multiplier.mantissa);
  const int32_t right_shift = std::min(15 - multiplier.shift, 63);
  if (right_shift <= 0) return saturating_shift_left(saturate_to_int32(product), -right_shift);
  return saturate_to_int32((product + (int64_t{1} << (right_shift - 1))) >> right_shift);
}

// 1 / divisor for divisor >= 1, by the three Newton steps that TFLite Micro takes, so that ties
// fall the same way. The mantissa may lie a few units below 2^30.
Multiplier reciprocal(int32_t divisor);

}  // namespace litecheck::kernels
