// AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D.
#if defined(LITECHECK_SIMD_POOL) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_POOL
#undef LITECHECK_SIMD_POOL
#else
#define LITECHECK_SIMD_POOL
#endif

#include <limits>

#include "kernels/simd/slide-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

// sum / cells with ties away from zero, for quotients up to 2^16 and sums up to 2^30.
HWY_INLINE Ints mean(Ints sum, int32_t cells) {
  const Ints dividend = hn::Abs(sum) + splat(cells / 2);
  // The float quotient is off by far less than a half, so it rounds to the floor or one above.
  Ints quotient =
      hn::NearestInt(hn::ConvertTo(Tag<float>{}, dividend) * splat(1 / static_cast<float>(cells)));
  quotient += hn::BroadcastSignBit(dividend - quotient * splat(cells));
  return hn::IfThenElse(sum < splat(0), hn::Neg(quotient), quotient);
}

HWY_INLINE Vector<float> mean(Vector<float> sum, int32_t cells) {
  return sum / splat(static_cast<float>(cells));
}

// An op for Slide, and its own fold.
template <typename T, litecheck_op kOp>
struct Pool {
  static constexpr bool kIsMax = kOp == LITECHECK_MAX_POOL_2D;
  static constexpr bool kIsL2 = kOp == LITECHECK_L2_POOL_2D;
  using Lane = std::conditional_t<kIsMax, T, Wide<T>>;
  using V = Vector<Lane>;
  using Total = V;

  const Clamp<Lane>& clamp;
  int64_t source = 0;

  [[nodiscard]] HWY_INLINE Pool fold(int64_t channel) const { return {clamp, channel}; }
  [[nodiscard]] HWY_INLINE V initial() const {
    return splat(kIsMax ? std::numeric_limits<Lane>::lowest() : Lane{0});
  }
  [[nodiscard]] HWY_INLINE V arrange(V values) const { return values; }
  HWY_INLINE void next_tap(int64_t /*number*/) const {}

  [[nodiscard]] HWY_INLINE V add(V total, V values) const {
    if constexpr (kIsMax) {
      return hn::Max(total, values);
    } else if constexpr (kIsL2) {
      return hn::MulAdd(values, values, total);
    } else {
      return total + values;
    }
  }

  [[nodiscard]] HWY_INLINE V finish(V total, [[maybe_unused]] int64_t cells) const {
    if constexpr (!kIsMax) total = mean(total, static_cast<int32_t>(cells));
    if constexpr (kIsL2) total = hn::Sqrt(total);
    return clamp(total);
  }
};

template <typename T, litecheck_op kOp>
const char* pool(const Params& params, const Buffers& buffers, Rounding /*rounding*/) {
  using Op = Pool<T, kOp>;
  const auto clamp = Clamp<typename Op::Lane>::of(params.clamp);
  for_each_region(params, Slide<T, Op>(params, buffers, Op{clamp}));
  return nullptr;
}

template <typename T>
Routine pool_routine(const Params& params) {
  if (params.op == LITECHECK_MAX_POOL_2D) return {pool<T, LITECHECK_MAX_POOL_2D>};
  if constexpr (std::is_floating_point_v<T>) {
    if (params.op == LITECHECK_L2_POOL_2D) return {pool<T, LITECHECK_L2_POOL_2D>};
  } else {
    constexpr int64_t kLargestCode = int64_t{std::numeric_limits<T>::max()} + 1;
    if (most_taps(params.window) > (1 << 30) / kLargestCode) return {};
  }
  return {pool<T, LITECHECK_AVERAGE_POOL_2D>};
}

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
