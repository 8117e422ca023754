// Turns input rows into the planes that depthwise_layout.h describes.
#if defined(LITECHECK_SIMD_STAGING) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_STAGING
#undef LITECHECK_SIMD_STAGING
#else
#define LITECHECK_SIMD_STAGING
#endif

#include "kernels/simd/depthwise_layout.h"
#include "kernels/simd/spread-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

template <typename T>
inline constexpr int64_t kTapsInTerm = std::is_floating_point_v<T> ? 1 : 2;

// Keeps the rows that it has staged for as long as the window may need them.
template <typename T>
class Stager {
 public:
  using Lane = Wide<T>;

  Stager(const Params& params, const Buffers& buffers, const DepthwiseLayout& layout)
      : params_(params),
        layout_(layout),
        spreader_(params, buffers),
        residents_(in_scratch<int64_t>(buffers, layout.at.residents)),
        halves_(in_scratch<T>(buffers, layout.at.halves)),
        planes_(in_scratch<Lane>(buffers, layout.at.planes)) {
    std::fill_n(residents_, layout.slots, -1);
  }

  // Lists where each term of one filter row reads, for each site of a tile. `row` counts through
  // all batches.
  HWY_NOINLINE const Lane** list_sources(int64_t row, int64_t first_site, const Lane** sources) {
    const int64_t slot = row % layout_.slots;
    Lane* planes = planes_ + slot * layout_.planes * layout_.plane_size;
    if (std::exchange(residents_[slot], row) != row) stage(row, planes);
    for (int64_t term = 0, plane = 0; term < layout_.terms; ++term, ++plane) {
      if (plane == layout_.planes) {
        plane = 0;
        planes += layout_.plane_shift * params_.output_channels;
      }
      for (int64_t site = first_site; site < first_site + kSites; ++site)
        *sources++ = planes + plane * layout_.plane_size + site * layout_.period;
    }
    return sources;
  }

  [[nodiscard]] Strip strip_from(int64_t /*site*/) const {
    return {.tiles = INT64_MAX, .step = kSites * layout_.period};
  }

 private:
  void stage(int64_t row, Lane* to) const {
    for (int64_t plane = 0; plane < layout_.planes; ++plane, to += layout_.plane_size) {
      const int64_t tap = layout_.columns.first + plane * kTapsInTerm<T>;
      if constexpr (kTapsInTerm<T> == 1) {
        gather(row, tap, to);
      } else {
        gather(row, tap, halves_);
        T* second = halves_ + layout_.second_tap;
        if (layout_.gathers_twice) gather(row, tap + 1, second);
        pair_up(halves_, second, reinterpret_cast<int16_t*>(to));
      }
    }
  }

  // What one tap meets along a row.
  HWY_NOINLINE void gather(int64_t row, int64_t tap, T* to) const {
    // Outputs and taps change places.
    WindowAxis axis = params_.window.width;
    axis.filter = static_cast<int32_t>(layout_.gathered_pixels);
    std::swap(axis.stride, axis.dilation);
    const Taps inside = taps_at(axis, tap);
    const int64_t first = std::min(inside.first, inside.end);
    const int64_t channels = params_.output_channels;
    const auto zero = static_cast<T>(params_.input.zero_point);
    fill(zero, to, first * channels);
    if (first < inside.end) {
      const int64_t pixel = row * axis.input + inside.origin + first * axis.dilation;
      // A copy, which no store can change.
      const Spreader<T> spreader = spreader_;
      spreader(pixel, inside.end - first, to + first * channels);
    }
    fill(zero, to + inside.end * channels, (layout_.gathered_pixels - inside.end) * channels);
  }

  HWY_INLINE void pair_up(const T* first, const T* second, int16_t* to) const {
    const auto zero_point = splat(static_cast<int16_t>(params_.input.zero_point));
    const int64_t count = layout_.plane_used;
    for (int64_t i = 0; i < count; i += kLanes<int16_t>) {
      hn::StoreInterleaved2(load<int16_t>(first + i) - zero_point,
                            load<int16_t>(second + i) - zero_point, Tag<int16_t>{}, to + 2 * i);
    }
  }

  const Params& params_;
  const DepthwiseLayout& layout_;
  Spreader<T> spreader_;
  // The row in each slot.
  int64_t* residents_;
  T* halves_;
  Lane* planes_;
};

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
