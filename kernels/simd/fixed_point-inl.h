// The arithmetic of kernels/fixed_point.h, lane by lane and with the same bits.
#if defined(LITECHECK_SIMD_FIXED_POINT) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_FIXED_POINT
#undef LITECHECK_SIMD_FIXED_POINT
#else
#define LITECHECK_SIMD_FIXED_POINT
#endif

#include "kernels/rounding.h"
#include "kernels/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

HWY_INLINE Ints as_ints(Longs values) { return hn::BitCast(Tag<int32_t>{}, values); }

// Moves the odd lanes to the even places, which are the ones that widening multiplies read.
HWY_INLINE Ints odd_lanes(Ints values) {
  return hn::BitCast(Tag<int32_t>{}, hn::ShiftRight<32>(hn::BitCast(Tag<uint64_t>{}, values)));
}

// A 64-bit value for each lane of an Ints.
struct LongPair {
  Longs even;
  Longs odd;

  static HWY_INLINE LongPair product(Ints a, Ints b) {
    return {hn::MulEven(a, b), hn::MulEven(odd_lanes(a), odd_lanes(b))};
  }
  static HWY_INLINE LongPair of(Ints values) { return product(values, splat(1)); }
  static HWY_INLINE LongPair of(const std::array<int64_t, kLanes<int32_t>>& values) {
    const Longs lower = load<int64_t>(values.data());
    const Longs upper = load<int64_t>(values.data() + kLanes<int64_t>);
    const Tag<int64_t> tag;
    return {hn::ConcatEven(tag, upper, lower), hn::ConcatOdd(tag, upper, lower)};
  }

  HWY_INLINE LongPair operator+(const LongPair& other) const {
    return {even + other.even, odd + other.odd};
  }

  // Bits kLowest to kLowest + 31 of each.
  template <int kLowest>
  [[nodiscard]] HWY_INLINE Ints bits() const {
    const auto low = hn::ShiftRight<kLowest>(hn::BitCast(Tag<uint64_t>{}, even));
    return hn::OddEven(as_ints(hn::ShiftLeft<32 - kLowest>(odd)), hn::BitCast(Tag<int32_t>{}, low));
  }
};

inline constexpr int32_t kHalfQ31 = 1 << 30;

// The two must not both be INT32_MIN.
HWY_INLINE Ints multiply_q31(Ints a, Ints b) {
  const Longs half = splat(int64_t{kHalfQ31});
  return (LongPair::product(a, b) + LongPair{half, half}).bits<31>();
}

// For 0 <= value < 2^23, where 2 * value + 1 is exact as a float and its exponent is the answer.
HWY_INLINE Ints bit_width(Ints values) {
  const auto real = hn::ConvertTo(Tag<float>{}, values + values + splat(1));
  return hn::ShiftRight<23>(hn::BitCast(Tag<int32_t>{}, real)) - splat(127);
}

struct Multipliers {
  Ints mantissa;
  Ints shift;
};

// For divisors from 1 to 2^16.
HWY_INLINE Multipliers reciprocal(Ints divisor) {
  const Ints width = bit_width(divisor);
  const Ints fraction = divisor << (splat(31) - width);
  Ints estimate = splat(kReciprocalIntercept) + multiply_q31(fraction, splat(kReciprocalSlope));
  for (int step = 0; step < kReciprocalSteps; ++step) {
    const Ints residual = splat(kOneQ29) - multiply_q31(fraction, estimate);
    estimate += hn::ShiftLeft<2>(multiply_q31(estimate, residual));
  }
  const auto overflows = estimate > splat(INT32_MAX / 2);
  return {hn::IfThenElse(overflows, splat(INT32_MAX), estimate + estimate), splat(1) - width};
}

// rescale(saturate_to_int32(value + bias)) without a branch: the roundings and the directions of
// the shift differ only in these constants. Results past 2^18, which every clamp cuts, may differ.
struct Rescaler {
  // Limits on the value, within which neither the bias nor the left shift overflows.
  Clamp<int32_t> headroom;
  Ints bias;
  Ints left_shift;
  Ints mantissa;
  // A half, where the Q31 product rounds by itself.
  LongPair nudge;
  Ints right_shift;
  // The highest bit that the right shift drops, and all ones where its ties go away from zero.
  Ints half;
  Ints ties_away;

  static HWY_INLINE Rescaler of(const Multipliers& multiplier, Ints bias, Rounding rounding) {
    const Ints zero = splat(0);
    const Ints left = hn::Min(hn::Max(multiplier.shift, zero), splat(20));
    const Ints right = hn::Min(hn::Max(zero - multiplier.shift, zero), splat(31));
    const Ints shifts_right = hn::VecFromMask(Tag<int32_t>{}, right > zero);
    const Ints rounds_twice = splat(rounding == Rounding::kDouble ? -1 : 0);
    const Ints low = hn::Max(splat(INT32_MIN) >> left, splat(INT32_MIN) + hn::Max(bias, zero));
    const Ints high = hn::Min(splat(INT32_MAX) >> left, splat(INT32_MAX) + hn::Min(bias, zero));
    const Ints truncates = hn::AndNot(rounds_twice, shifts_right);
    return {.headroom = {low - bias, high - bias},
            .bias = bias,
            .left_shift = left,
            // A shift past 31 leaves less than a half of any value.
            .mantissa = hn::IfThenZeroElse(multiplier.shift < splat(-31), multiplier.mantissa),
            .nudge = LongPair::of(hn::AndNot(truncates, splat(kHalfQ31))),
            .right_shift = right,
            .half = (splat(1) & shifts_right) << (right + shifts_right),
            .ties_away = rounds_twice & shifts_right};
  }

  HWY_INLINE Ints operator()(Ints values) const {
    const Ints shifted = (headroom(values) + bias) << left_shift;
    Ints scaled = (LongPair::product(shifted, mantissa) + nudge).bits<31>();
    scaled += hn::BroadcastSignBit(scaled) & ties_away;
    const Ints floor = scaled >> right_shift;
    return hn::IfThenElse((scaled & half) == splat(0), floor, floor + splat(1));
  }
};

// rescale(value) in half the instructions, for the values and multipliers of ordinary layers. Given
// kScale times the value, a product's upper half is the Q31 product with one more bit. Both of the
// roundings that follow then are one addition and one shift.
struct SmallRescaler {
  static constexpr int32_t kScale = 4;

  Ints mantissa;
  // For values below 0, and for the others.
  Ints nudge_below;
  Ints nudge_above;
  Ints right_shift;

  static bool takes(int64_t magnitude, int32_t shift) {
    return magnitude <= INT32_MAX / kScale && shift <= 0;
  }

  static HWY_INLINE SmallRescaler of(const Multipliers& multiplier, Rounding rounding) {
    // A shift of 30 already leaves less than a half of any value.
    const Ints right = hn::Min(hn::Neg(multiplier.shift), splat(30));
    const Ints half = splat(1) << right;
    const Ints away = hn::Min(right, splat(rounding == Rounding::kDouble ? 1 : 0));
    return {multiplier.mantissa, half - away, half + away, right + splat(1)};
  }

  HWY_INLINE Ints operator()(Ints scaled) const {
    const Ints nudge = hn::IfNegativeThenElse(scaled, nudge_below, nudge_above);
    return (LongPair::product(scaled, mantissa).bits<32>() + nudge) >> right_shift;
  }
};

// The 16x8 rule, rescale_wide(sum + bias). No set has a quick 64-bit multiply, so the caller starts
// at `bias`, and adds each term times `mantissa`.
struct WideRescaler {
  // Up to here no product overflows.
  static constexpr int64_t kLargestSum = int64_t{1} << 42;

  Ints mantissa;
  // Both are multiplied too.
  LongPair bias;
  LongPair limit;
  LongPair right_shift;

  template <typename T>
  using Each = std::array<T, kLanes<int32_t>>;

  static WideRescaler of(const Each<int32_t>& mantissas, const Each<int32_t>& shifts,
                         const Each<int64_t>& biases) {
    Each<int32_t> mantissa, right;
    Each<int64_t> bias, limit;
    for (size_t i = 0; i < mantissas.size(); ++i) {
      // With a left shift, any accumulator but 0 gives 2^14 or more. So a shift of 2 saturates
      // int16 as well as a larger one, and a lower limit changes nothing.
      const int32_t left = std::clamp(shifts[i] - 15, 0, 2);
      const int64_t largest = kWideAccumulatorLimit >> left;
      const int64_t reach = largest + kLargestSum;
      mantissa[i] = mantissa_q15(mantissas[i]) << left;
      right[i] = std::max(15 - shifts[i], 0);
      bias[i] = std::clamp(biases[i], -reach, reach) * mantissa[i];
      limit[i] = largest * mantissa[i];
    }
    return {load<int32_t>(mantissa.data()), LongPair::of(bias), LongPair::of(limit),
            LongPair::of(load<int32_t>(right.data()))};
  }

  HWY_INLINE Ints operator()(const LongPair& product) const {
    return LongPair{round(product.even, limit.even, right_shift.even),
                    round(product.odd, limit.odd, right_shift.odd)}
        .bits<0>();
  }

  static HWY_INLINE Longs round(Longs product, Longs largest, Longs shift) {
    const Clamp<int64_t> narrow{splat(int64_t{INT32_MIN}), splat(int64_t{INT32_MAX})};
    const Longs half = hn::ShiftRight<1>(splat(int64_t{1}) << shift);
    return narrow((Clamp<int64_t>{hn::Neg(largest), largest}(product) + half) >> shift);
  }
};

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
