// Moves values between tensors and vectors, without touching a byte past the end of either.
#if defined(LITECHECK_SIMD_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_LANES
#undef LITECHECK_SIMD_LANES
#else
#define LITECHECK_SIMD_LANES
#endif

#include <hwy/highway.h>

#include <array>
#include <cstring>
#include <type_traits>

#include "kernels/simd/routine.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Lane>
using Tag = hn::ScalableTag<Lane>;
template <typename Lane>
using Vector = hn::Vec<Tag<Lane>>;
template <typename Lane>
inline constexpr int64_t kLanes = hn::MaxLanes(Tag<Lane>{});

using Ints = Vector<int32_t>;
using Longs = Vector<int64_t>;

// The lane in which arithmetic on a T is done.
template <typename T>
using Wide = std::conditional_t<std::is_floating_point_v<T>, float, int32_t>;

template <typename Lane>
HWY_INLINE Vector<Lane> splat(Lane value) {
  return hn::Set(Tag<Lane>{}, value);
}

// A whole vector's worth of Ts, one to a lane.
template <typename Lane, typename T>
HWY_INLINE Vector<Lane> load(const T* from) {
  const auto stored = hn::LoadU(hn::Rebind<T, Tag<Lane>>{}, from);
  if constexpr (std::is_same_v<Lane, T>) {
    return stored;
  } else {
    return hn::PromoteTo(Tag<Lane>{}, stored);
  }
}

// Spare lanes repeat the first value, so they hold nothing, such as a zero divisor, that the
// tensor does not.
template <typename Lane, typename T>
HWY_NOINLINE void pad(const T* from, int64_t count, std::array<T, kLanes<Lane>>& padded) {
  padded.fill(*from);
  std::memcpy(padded.data(), from, static_cast<size_t>(count) * sizeof(T));
}

// Reads no more than `available` values, of which there is at least one.
template <typename Lane, typename T>
HWY_INLINE Vector<Lane> load(const T* from, int64_t available) {
  if (HWY_LIKELY(available >= kLanes<Lane>)) return load<Lane>(from);
  std::array<T, kLanes<Lane>> padded;
  pad<Lane>(from, available, padded);
  return load<Lane>(padded.data());
}

// Each lane must fit in a T.
template <typename V, typename T>
HWY_INLINE void store(V values, T* to) {
  const hn::Rebind<T, hn::DFromV<V>> stored;
  if constexpr (std::is_same_v<hn::TFromV<V>, T>) {
    hn::StoreU(values, stored, to);
  } else {
    hn::StoreU(hn::DemoteTo(stored, values), stored, to);
  }
}

template <typename V, typename T>
HWY_NOINLINE void store_part(V values, T* to, int64_t count) {
  std::array<T, kLanes<hn::TFromV<V>>> all;
  store(values, all.data());
  std::memcpy(to, all.data(), static_cast<size_t>(count) * sizeof(T));
}

// Writes no more than `room` values.
template <typename V, typename T>
HWY_INLINE void store(V values, T* to, int64_t room) {
  if (HWY_LIKELY(room >= kLanes<hn::TFromV<V>>)) {
    store(values, to);
  } else {
    store_part(values, to, room);
  }
}

template <typename Lane>
struct Clamp {
  Vector<Lane> min;
  Vector<Lane> max;

  // Integer limits are lowered by `origin`.
  static HWY_INLINE Clamp of(const litecheck_clamp& clamp, int32_t origin = 0) {
    if constexpr (std::is_floating_point_v<Lane>) {
      return {splat(clamp.real_min), splat(clamp.real_max)};
    } else {
      return {splat(static_cast<Lane>(clamp.min - origin)),
              splat(static_cast<Lane>(clamp.max - origin))};
    }
  }

  // In this order x86 passes a NaN on, as NEON and the reference do.
  HWY_INLINE Vector<Lane> operator()(Vector<Lane> values) const {
    return hn::Min(max, hn::Max(min, values));
  }
};

// From steps to an output's codes. Clamping first keeps the sum inside 32 bits.
struct Encoder {
  Clamp<int32_t> clamp;
  Ints zero_point;

  static HWY_INLINE Encoder of(const Params& params) {
    return {Clamp<int32_t>::of(params.clamp, params.output.zero_point),
            splat(params.output.zero_point)};
  }
  HWY_INLINE Ints operator()(Ints steps) const { return clamp(steps) + zero_point; }
};

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
