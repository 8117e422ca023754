#include "kernels/fixed_point.h"

#include <bit>
#include <cmath>

namespace litecheck::kernels {

Result<Multiplier> quantize_multiplier(double real) {
  LITECHECK_REQUIRE(std::isfinite(real) && real >= 0, "the multiplier {} is negative or not finite",
                    real);
  int shift = 0;
  int64_t mantissa = std::llround(std::frexp(real, &shift) * 0x1p31);
  if (mantissa > INT32_MAX) {
    mantissa /= 2;
    ++shift;
  }
  if (shift < -31) return Multiplier{0, 0};
  return Multiplier{static_cast<int32_t>(mantissa), shift};
}

Result<Multiplier> quantize_multiplier_below_one(double real) {
  LITECHECK_REQUIRE(real < 1, "the multiplier {} is not below 1", real);
  Result<Multiplier> multiplier = quantize_multiplier(real);
  if (multiplier && multiplier->shift > 0) return Multiplier{INT32_MAX, 0};  // It rounded up to 1.
  return multiplier;
}

Multiplier reciprocal(int32_t divisor) {
  // divisor = fraction * 2^width, with the fraction in [1/2, 1) as Q31.
  const auto width = static_cast<int32_t>(std::bit_width(static_cast<uint32_t>(divisor)));
  const int32_t fraction = divisor << (31 - width);

  int32_t estimate = kReciprocalIntercept + multiply_q31(fraction, kReciprocalSlope);
  for (int step = 0; step < kReciprocalSteps; ++step) {
    const int32_t residual = kOneQ29 - multiply_q31(fraction, estimate);
    estimate += saturating_shift_left(multiply_q31(estimate, residual), 2);
  }
  return {saturating_shift_left(estimate, 1), 1 - width};
}

}  // namespace litecheck::kernels
