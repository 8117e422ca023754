// DIV, with broadcasting.
#if defined(LITECHECK_SIMD_DIV) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_DIV
#undef LITECHECK_SIMD_DIV
#else
#define LITECHECK_SIMD_DIV
#endif

#include "kernels/simd/fixed_point-inl.h"
#include "kernels/simd/rows.h"
#include "kernels/simd/stream-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

// Rounds toward zero. A quotient that is not whole is at least 2^-31 of itself from a whole number,
// so a double cannot round onto one.
HWY_INLINE Ints whole_quotient(Ints dividend, Ints divisor) {
  const hn::Half<Tag<int32_t>> half;
  const Tag<double> real;
  const auto lower = hn::PromoteTo(real, hn::LowerHalf(half, dividend)) /
                     hn::PromoteTo(real, hn::LowerHalf(half, divisor));
  const auto upper = hn::PromoteTo(real, hn::UpperHalf(half, dividend)) /
                     hn::PromoteTo(real, hn::UpperHalf(half, divisor));
  return hn::Combine(Tag<int32_t>{}, hn::DemoteTo(half, upper), hn::DemoteTo(half, lower));
}

// The steps of the reference's function of this name.
HWY_INLINE Ints quantized_quotient(Ints dividend, Ints divisor, litecheck_multiplier multiplier,
                                   Rounding rounding) {
  dividend = hn::IfThenElse(divisor < splat(0), hn::Neg(dividend), dividend);
  const Multipliers inverse = reciprocal(hn::Abs(divisor));
  const Ints headroom = splat(31) - bit_width(dividend ^ hn::BroadcastSignBit(dividend));
  const Ints quotient = multiply_q31(dividend << headroom, inverse.mantissa);
  const Ints shift = splat(multiplier.shift) + inverse.shift - headroom;
  return Rescaler::of({splat(multiplier.mantissa), shift}, splat(0), rounding)(quotient);
}

struct RealQuotient {
  Clamp<float> clamp;

  HWY_INLINE Vector<float> operator()(Vector<float> dividend, Vector<float> divisor) const {
    return clamp(dividend / divisor);
  }
};

// `step` is 1, or 0 for an operand that is stretched along the row.
template <typename T>
HWY_INLINE Vector<Wide<T>> load_operand(const T* row, int32_t step, int64_t at, int64_t available) {
  return step == 0 ? splat<Wide<T>>(*row) : load<Wide<T>>(row + at, available);
}

// Returns null, or why it stopped.
template <typename T>
HWY_NOINLINE const char* divide_row(const Params& params, Rounding rounding,
                                    litecheck_broadcast_axis row, const T* left, const T* right,
                                    T* output) {
  [[maybe_unused]] const RealQuotient real_quotient{Clamp<float>::of(params.clamp)};
  [[maybe_unused]] const Encoder encoder = Encoder::of(params);
  int64_t i = 0;
  if constexpr (std::is_floating_point_v<T>) {
    if (row.left_step == 1 && row.right_step == 1)
      i = stream(real_quotient, row.extent, output, left, right);
  }
  for (; i < row.extent; i += kLanes<Wide<T>>) {
    const int64_t rest = row.extent - i;
    auto dividend = load_operand(left, row.left_step, i, rest);
    auto divisor = load_operand(right, row.right_step, i, rest);
    if constexpr (std::is_floating_point_v<T>) {
      store(real_quotient(dividend, divisor), output + i, rest);
    } else {
      const Tag<int32_t> tag;
      dividend -= splat(params.input.zero_point);
      divisor -= splat(params.second.zero_point);
      const auto in_row = hn::FirstN(tag, static_cast<size_t>(std::min(rest, kLanes<int32_t>)));
      divisor = hn::IfThenElse(in_row, divisor, splat(1));
      if (!hn::AllFalse(tag, divisor == splat(0))) return "a divisor is zero";
      if constexpr (std::is_same_v<T, int32_t>) {
        if (!hn::AllFalse(tag, hn::And(dividend == splat(INT32_MIN), divisor == splat(-1))))
          return "INT32_MIN / -1 overflows";
        store(encoder(whole_quotient(dividend, divisor)), output + i, rest);
      } else {
        const Ints steps = quantized_quotient(dividend, divisor, params.multiplier, rounding);
        store(encoder(steps), output + i, rest);
      }
    }
  }
  return nullptr;
}

// Short rows would leave most lanes empty, so the repeated one is written out to make long ones.
template <typename T>
const char* divide_repeats(const Params& params, Rounding rounding, const Rows& rows, const T* left,
                           const T* right, T* output) {
  const bool repeats_left = rows.repeats.left_step == 0;
  const int32_t period = rows.row.extent;
  const int32_t total = period * rows.repeats.extent;
  std::array<T, size_t{4} * kShortRow> tile;
  const int32_t length = std::min(total, 4 * kShortRow / period * period);
  for (int32_t at = 0; at < length; at += period)
    std::copy_n(repeats_left ? left : right, period, tile.data() + at);
  for (int64_t at = 0; at < total; at += length) {
    const auto extent = static_cast<int32_t>(std::min<int64_t>(length, total - at));
    const char* refusal =
        divide_row(params, rounding, {.extent = extent, .left_step = 1, .right_step = 1},
                   repeats_left ? tile.data() : left + at, repeats_left ? right + at : tile.data(),
                   output + at);
    if (refusal != nullptr) return refusal;
  }
  return nullptr;
}

template <typename T>
const char* divide(const Params& params, const Buffers& buffers, Rounding rounding) {
  if (params.output.count == 0) return nullptr;
  const Rows rows = rows_of(params.broadcast);
  auto* output = static_cast<T*>(buffers.output);
  const char* refusal = nullptr;
  for_each_pair(rows.starts, [&](int64_t left, int64_t right) {
    if (refusal != nullptr) return;
    const T* dividends = static_cast<const T*>(buffers.input) + left;
    const T* divisors = static_cast<const T*>(buffers.second) + right;
    refusal = rows.repeats.extent > 1
                  ? divide_repeats(params, rounding, rows, dividends, divisors, output)
                  : divide_row(params, rounding, rows.row, dividends, divisors, output);
    output += int64_t{rows.row.extent} * rows.repeats.extent;
  });
  return refusal;
}

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
