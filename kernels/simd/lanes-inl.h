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

// For short loops, where the set-up of an unrolled one would cost more than it saves.
#define LITECHECK_NO_UNROLL _Pragma("GCC unroll 1")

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

// As many Ts as a vector has Lanes.
template <typename T, typename Lane>
using StoredTag = hn::Rebind<T, Tag<Lane>>;

// Between a lane's type and a tensor's. Each value must fit.
template <typename D, typename V>
HWY_INLINE hn::Vec<D> convert(D tag, V values) {
  if constexpr (sizeof(hn::TFromD<D>) > sizeof(hn::TFromV<V>)) {
    return hn::PromoteTo(tag, values);
  } else if constexpr (sizeof(hn::TFromD<D>) < sizeof(hn::TFromV<V>)) {
    return hn::DemoteTo(tag, values);
  } else {
    return values;
  }
}

// The first `count` lanes; the others load as 0. Only AVX-512 promises that a masked access leaves
// the rest of the memory alone, so the other sets go through the stack.
#if !HWY_MEM_OPS_MIGHT_FAULT
template <typename D>
HWY_INLINE hn::Vec<D> load_part(D tag, const hn::TFromD<D>* from, size_t count) {
  return hn::MaskedLoad(hn::FirstN(tag, count), tag, from);
}

template <typename D>
HWY_INLINE void store_part(hn::Vec<D> values, D tag, hn::TFromD<D>* to, size_t count) {
  hn::BlendedStore(values, hn::FirstN(tag, count), tag, to);
}
#else
template <typename D>
HWY_NOINLINE hn::Vec<D> load_part(D tag, const hn::TFromD<D>* from, size_t count) {
  std::array<hn::TFromD<D>, hn::MaxLanes(D{})> lanes{};
  std::memcpy(lanes.data(), from, count * sizeof(*from));
  return hn::LoadU(tag, lanes.data());
}

template <typename D>
HWY_NOINLINE void store_part(hn::Vec<D> values, D tag, hn::TFromD<D>* to, size_t count) {
  std::array<hn::TFromD<D>, hn::MaxLanes(D{})> lanes;
  hn::StoreU(values, tag, lanes.data());
  std::memcpy(to, lanes.data(), count * sizeof(*to));
}
#endif

// A whole vector's worth of Ts, one to a lane.
template <typename Lane, typename T>
HWY_INLINE Vector<Lane> load(const T* from) {
  return convert(Tag<Lane>{}, hn::LoadU(StoredTag<T, Lane>{}, from));
}

// Reads no more than `available` values.
template <typename Lane, typename T>
HWY_INLINE Vector<Lane> load(const T* from, int64_t available) {
  if (HWY_LIKELY(available >= kLanes<Lane>)) return load<Lane>(from);
  return convert(Tag<Lane>{},
                 load_part(StoredTag<T, Lane>{}, from, static_cast<size_t>(available)));
}

template <typename V, typename T>
HWY_INLINE void store(V values, T* to) {
  const StoredTag<T, hn::TFromV<V>> tag;
  hn::StoreU(convert(tag, values), tag, to);
}

// Writes no more than `room` values.
template <typename V, typename T>
HWY_INLINE void store(V values, T* to, int64_t room) {
  if (HWY_LIKELY(room >= kLanes<hn::TFromV<V>>)) return store(values, to);
  const StoredTag<T, hn::TFromV<V>> tag;
  store_part(convert(tag, values), tag, to, static_cast<size_t>(room));
}

// Pixels that are `stride` apart, as runs of elements without a gap.
struct Runs {
  int64_t count;
  int64_t length;
};

inline Runs runs_of(int64_t pixels, int64_t channels, int64_t stride) {
  return stride == 1 ? Runs{1, pixels * channels} : Runs{pixels, channels};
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

// Clamps two vectors of real values or of steps, and stores them side by side.
template <typename T>
struct PairWriter {
  using Finisher = std::conditional_t<std::is_floating_point_v<T>, Clamp<float>, Encoder>;

  Finisher finisher;

  static HWY_INLINE PairWriter of(const Params& params) {
    if constexpr (std::is_floating_point_v<T>) {
      return {Finisher::of(params.clamp)};
    } else {
      return {Finisher::of(params)};
    }
  }
  HWY_INLINE void operator()(const Vector<Wide<T>> (&pair)[2], T* to) const {
    store(finisher(pair[0]), to);
    store(finisher(pair[1]), to + kLanes<Wide<T>>);
  }
};

// For bytes of either sign. Narrowed first, the two share the other steps.
template <>
struct PairWriter<uint8_t> {
  Clamp<int16_t> clamp;
  Vector<int16_t> zero_point;

  static HWY_INLINE PairWriter of(const Params& params) {
    return {Clamp<int16_t>::of(params.clamp, params.output.zero_point),
            splat(static_cast<int16_t>(params.output.zero_point))};
  }

  HWY_INLINE void operator()(const Ints (&pair)[2], uint8_t* to) const {
    const StoredTag<uint8_t, int16_t> bytes;
    const auto codes = clamp(hn::ReorderDemote2To(Tag<int16_t>{}, pair[0], pair[1])) + zero_point;
    auto narrow = hn::TruncateTo(bytes, hn::BitCast(Tag<uint16_t>{}, codes));
    if constexpr (kLanes<int32_t> > 4) {
      // x86 takes four lanes from each vector in turn.
      static constexpr int32_t kOrders[2][8]{{0, 2, 1, 3}, {0, 2, 4, 6, 1, 3, 5, 7}};
      const hn::Repartition<int32_t, decltype(bytes)> fours;
      const auto order = hn::SetTableIndices(fours, kOrders[kLanes<int32_t> / 16]);
      narrow = hn::BitCast(bytes, hn::TableLookupLanes(hn::BitCast(fours, narrow), order));
    }
    hn::StoreU(narrow, bytes, to);
  }
};

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
