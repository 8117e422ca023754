#pragma once

#include <algorithm>
#include <cstdint>

// What the scalar and the vector fixed-point arithmetic must agree on.
namespace litecheck::kernels {

enum class Rounding : uint8_t {
  // The Q31 product rounds with ties upward, then the shift with ties away from zero.
  kDouble,
  // One rounding of the exact product, with ties upward.
  kSingle,
};

constexpr int32_t saturate_to_int32(int64_t value) {
  return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
}

// The 16x8 rule's largest accumulator, and its mantissa.
inline constexpr int64_t kWideAccumulatorLimit = int64_t{1} << 47;
constexpr int32_t mantissa_q15(int32_t mantissa) {
  return static_cast<int32_t>(std::min<int64_t>((int64_t{mantissa} + 0x8000) >> 16, 0x7FFF));
}

// Newton's estimate of 1 / f, for f in [1/2, 1), is Q29. It starts on the best straight line,
// 48/17 - 32/17 f.
inline constexpr int32_t kOneQ29 = 1 << 29;
inline constexpr auto kReciprocalIntercept = static_cast<int32_t>((int64_t{48} * kOneQ29 + 8) / 17);
inline constexpr auto kReciprocalSlope = static_cast<int32_t>(-((int64_t{32} * kOneQ29 + 8) / 17));
inline constexpr int kReciprocalSteps = 3;

}  // namespace litecheck::kernels
