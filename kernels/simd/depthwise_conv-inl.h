// DEPTHWISE_CONV_2D: packs the filter, and sums tiles of staged rows.
#if defined(LITECHECK_SIMD_DEPTHWISE_CONV) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_DEPTHWISE_CONV
#undef LITECHECK_SIMD_DEPTHWISE_CONV
#else
#define LITECHECK_SIMD_DEPTHWISE_CONV
#endif

#include <new>

#include "kernels/simd/depthwise_sums-inl.h"
#include "kernels/simd/in_place.h"
#include "kernels/simd/staging-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

// The sum that takes any filter of the type.
template <typename T>
using SumOf = std::conditional_t<std::is_floating_point_v<T>, FloatSum,
                                 std::conditional_t<sizeof(T) == 1, ByteSum, WideSum>>;

template <typename T>
DepthwiseLayout layout_for(const Params& params) {
  static_assert(sizeof(SmallByteSum) <= sizeof(ByteSum));
  return depthwise_layout(
      params,
      {.lanes = kLanes<Wide<T>>, .taps_in_term = kTapsInTerm<T>, .sum_bytes = sizeof(SumOf<T>)});
}

// `tap` is a term's first tap in the filter. A row's last term may have no second.
template <typename T, typename Sum>
HWY_INLINE Vector<Wide<T>> term_weights(const Params& params, const void* filter, int64_t tap,
                                        bool has_second, const Channels& channels) {
  using Weight = std::conditional_t<std::is_same_v<T, int16_t>, int8_t, T>;
  const Weight* weights = static_cast<const Weight*>(filter) + tap * channels.count;
  if constexpr (std::is_floating_point_v<T>) {
    return channels.lanes<Weight>(weights);
  } else {
    const Ints zero = splat(params.second.zero_point);
    const Ints scale = splat(Sum::kWeightScale);
    const Ints first = channels.lanes<Weight>(weights);
    const Ints second = has_second ? channels.lanes<Weight>(weights + channels.count) : zero;
    return ((first - zero) * scale & splat(0xFFFF)) | hn::ShiftLeft<16>((second - zero) * scale);
  }
}

// In the order that `sum_tiles` reads them.
template <typename T, typename Sum>
void pack_sums(const Params& params, const Buffers& buffers, Rounding rounding,
               const DepthwiseLayout& layout) {
  using V = Vector<Wide<T>>;
  const int64_t count = params.output_channels;
  for (int64_t vector = 0; vector < layout.blocks * kBlock; ++vector) {
    const int64_t block = vector / kBlock;
    const int64_t part = vector % kBlock;
    const Channels channels{(layout.block_start(block) + part * kLanes<Wide<T>>) % count, count};
    new (in_scratch<Sum>(buffers, layout.at.sums) + vector)
        Sum(Sum::of(channels, buffers, rounding));
    V* weights = in_scratch<V>(buffers, layout.at.weights) + part;
    int64_t term = block * layout.rows.count * layout.terms;
    for (int64_t row = 0; row < layout.rows.count; ++row) {
      const int64_t start =
          (layout.rows.first + row) * params.window.width.filter + layout.columns.first;
      for (int64_t column = 0; column < layout.columns.count; column += kTapsInTerm<T>) {
        const bool has_second = column + 1 < layout.columns.count;
        new (weights + kBlock * term++)
            V(term_weights<T, Sum>(params, buffers.second, start + column, has_second, channels));
      }
    }
  }
}

template <typename T>
void pack_depthwise_conv(const Params& given, const Buffers& buffers, Rounding rounding) {
  const Params params = with_long_rows(given);
  auto* header = new (in_scratch<DepthwiseHeader>(buffers, 0))
      DepthwiseHeader{.layout = layout_for<T>(params), .has_small_sums = false};
  if constexpr (sizeof(T) == 1) {
    header->has_small_sums = SmallByteSum::suffices(params, buffers, most_taps(params.window));
    if (header->has_small_sums)
      return pack_sums<T, SmallByteSum>(params, buffers, rounding, header->layout);
  }
  pack_sums<T, SumOf<T>>(params, buffers, rounding, header->layout);
}

// What a strip's tiles read: the terms whose rows lie inside the input.
template <typename Lane>
struct Terms {
  int64_t first;
  // Their sources, kSites for each.
  const Lane* const* begin;
  const Lane* const* end;
};

// Adds kRun terms of a filter row to kCount sites. If there are several, each site's next term must
// read what the next site's does, so that they share loads.
template <int64_t kRun, size_t kCount, typename Sum, typename Lane>
HWY_INLINE void add_terms(const Sum* sums, const Lane* const* sources, int64_t start,
                          const Vector<Lane>* weights,
                          typename Sum::Total (&totals)[kCount][kBlock]) {
  constexpr int64_t kLast = kCount - 1;
  for (int64_t i = 0; i < kBlock; ++i) {
    for (int64_t place = 0; place < kLast + kRun; ++place) {
      const int64_t first = std::max<int64_t>(place - kLast, 0);
      const auto values =
          load<Lane>(sources[first * kSites + place - first] + start + i * kLanes<Lane>);
      for (int64_t term = 0; term < kRun; ++term) {
        if (term < first || term > place) continue;
        auto& total = totals[place - term][i];
        total = sums[i].add(total, values, weights[term * kBlock + i]);
      }
    }
  }
}

template <int64_t kCount, int64_t kRun, typename Sum, typename Lane, typename Output>
HWY_NOINLINE void sum_tiles(const Params& params, const Buffers& buffers,
                            const DepthwiseLayout& given, Terms<Lane> terms, Strip strip,
                            Output* output) {
  using V = Vector<Lane>;
  // A copy, which no store can change.
  const DepthwiseLayout layout = given;
  const auto writer = PairWriter<Output>::of(params);
  const Sum* all_sums = in_scratch<Sum>(buffers, layout.at.sums);
  const V* all_weights = in_scratch<V>(buffers, layout.at.weights) + terms.first * kBlock;
  for (int64_t tile = 0; tile < strip.tiles; ++tile, output += kSites * layout.period) {
    for (int64_t block = 0; block < layout.blocks; ++block) {
      const int64_t start = layout.block_start(block);
      const Sum* sums = all_sums + block * kBlock;
      const V* weights = all_weights + block * kBlock * layout.rows.count * layout.terms;
      // Without braces g++ calls a constructor for the wrong target.
      typename Sum::Total totals[kCount][kBlock]{};
      for (auto& site : totals) {
        for (int64_t i = 0; i < kBlock; ++i) site[i] = sums[i].initial();
      }
      LITECHECK_NO_UNROLL
      for (auto* sources = terms.begin; sources != terms.end; sources += kRun * kSites) {
        add_terms<kRun>(sums, sources, tile * strip.step + start, weights, totals);
        weights += kRun * kBlock;
      }
      // All before the first store, which for all that the compiler knows changes the constants.
      V results[kCount][kBlock];
      for (int64_t i = 0; i < kBlock; ++i) {
        for (int64_t site = 0; site < kCount; ++site)
          results[site][i] = sums[i].finish(totals[site][i]);
      }
      for (int64_t site = 0; site < kCount; ++site)
        writer(results[site], output + site * layout.period + start);
    }
  }
}

// Floats are bound by their loads, so the usual widths of filter share them.
template <typename Sum, typename Lane, typename Output>
auto choose_sum_tiles(const Params& params, const DepthwiseLayout& layout) {
  if constexpr (std::is_floating_point_v<Lane>) {
    const WindowAxis& width = params.window.width;
    if (layout.period == params.output_channels && width.stride == width.dilation) {
      if (layout.terms % 3 == 0) return &sum_tiles<kSites, 3, Sum, Lane, Output>;
      if (layout.terms % 5 == 0) return &sum_tiles<kSites, 5, Sum, Lane, Output>;
    }
  }
  return &sum_tiles<kSites, 1, Sum, Lane, Output>;
}

// `Source` is a Stager or InPlace.
template <typename Source, typename Sum, typename Lane, typename Output>
void sum_rows(const Params& params, const Buffers& buffers, const DepthwiseLayout& layout) {
  Source source(params, buffers, layout);
  const Lane** sources = in_scratch<const Lane*>(buffers, layout.at.sources);
  auto* spare_row = in_scratch<Output>(buffers, layout.at.spare_row);
  const auto sum_whole = choose_sum_tiles<Sum, Lane, Output>(params, layout);
  const WindowAxis& height = params.window.height;
  const int64_t row_size = int64_t{params.window.width.output} * params.output_channels;
  for (int64_t y = 0; y < int64_t{params.window.batches} * height.output; ++y) {
    const Taps rows = taps_at(height, y % height.output);
    const int64_t origin = y / height.output * height.input + rows.origin;
    // A row may run over into the next, but not out of the tensor.
    Output* output = static_cast<Output*>(buffers.output) + y * row_size;
    const bool fits = y * row_size + layout.reach <= params.output.count;
    for (int64_t site = 0; site < layout.sites;) {
      const Lane** end = sources;
      for (int64_t row = rows.first; row < rows.end; ++row)
        end = source.list_sources(origin + row * height.dilation, site, end);
      const Terms<Lane> terms{end == sources ? 0 : (rows.first - layout.rows.first) * layout.terms,
                              sources, end};
      Strip strip = source.strip_from(site);
      const int64_t whole_tiles = (layout.sites - site) / kSites;
      strip.tiles = std::clamp<int64_t>(whole_tiles, 1, strip.tiles);
      const auto sum = whole_tiles > 0 ? sum_whole : sum_tiles<kSites / 2, 1, Sum, Lane, Output>;
      sum(params, buffers, layout, terms, strip,
          (fits ? output : spare_row) + site * layout.period);
      site += strip.tiles * kSites;
    }
    if (!fits) std::copy_n(spare_row, row_size, output);
  }
}

template <typename T>
const char* depthwise_conv(const Params& params, const Buffers& buffers, Rounding /*rounding*/) {
  // Clamped codes of either sign are stored alike.
  using Output = std::conditional_t<sizeof(T) == 1, uint8_t, T>;
  const DepthwiseHeader& header = *in_scratch<DepthwiseHeader>(buffers, 0);
  auto sum = sum_rows<Stager<T>, SumOf<T>, Wide<T>, Output>;
  if constexpr (std::is_floating_point_v<T>) {
    if (header.layout.is_in_place) sum = sum_rows<InPlace, FloatSum, T, T>;
  } else if constexpr (sizeof(T) == 1) {
    if (header.has_small_sums) sum = sum_rows<Stager<T>, SmallByteSum, int32_t, Output>;
  }
  sum(with_long_rows(params), buffers, header.layout);
  return nullptr;
}

template <typename T>
Routine depthwise_conv_routine(const Params& params) {
  if constexpr (std::is_integral_v<T>) {
    constexpr int64_t kLargestSum = sizeof(T) == 1 ? INT32_MAX : WideRescaler::kLargestSum;
    if (most_taps(params.window) > kLargestSum / SumOf<T>::kLargestProduct) return {};
  }
  const int64_t bytes = layout_for<T>(with_long_rows(params)).at.end;
  // A wide dilation stages rows and columns that no tap reads.
  const int64_t elements = int64_t{params.input.count} + params.second.count + params.output.count;
  if (bytes > std::min(kMaxScratchBytes, (4 << 20) + 64 * elements)) return {};
  return {depthwise_conv<T>, scratch_for(bytes), pack_depthwise_conv<T>};
}

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
