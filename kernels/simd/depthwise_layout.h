#pragma once

#include <numeric>
#include <utility>

#include "kernels/simd/routine.h"
#include "kernels/simd/windows.h"

// How depthwise convolution cuts up its work and its scratch.
//
// Unless it is read in place, each input row is first staged as planes. A plane has, for each
// element of an output row, the value that one tap meets there, in a 32-bit lane. So padding,
// stride and depth multiplier are gone, and a vector may span pixels. An integer lane holds two
// neighbouring taps. What a lane holds is a "term" of the sum. Terms that meet the same pixels,
// some outputs apart, share a plane.
namespace litecheck::kernels::simd {

// A tile is kSites places in an output row that have the same weights, kBlock vectors at each.
// Eight sums hide a multiply-add's latency, and leave registers for the weights. A row may end
// with half a tile.
inline constexpr int64_t kSites = 4;
inline constexpr int64_t kBlock = 2;
inline constexpr int64_t kLaneBytes = 4;

// Tiles in a row that share a list of sources. Each reads `step` further on than the one before.
struct Strip {
  int64_t tiles;
  int64_t step;
};

// Packing and staging can make an operand many times as large, which would defeat the limit on a
// model's size.
inline constexpr int64_t kMaxScratchBytes = int64_t{128} << 20;

// What depends on the type and the instruction set.
struct DepthwiseForm {
  int64_t lanes;
  int64_t taps_in_term;
  // Of the constants of one vector of channels, apart from the weights.
  int64_t sum_bytes;
};

// Sizes are in lanes, unless they say otherwise.
struct DepthwiseLayout {
  UsedTaps rows;
  UsedTaps columns;
  // In one row of the filter.
  int64_t terms;

  // If so, there are no planes.
  bool is_in_place;
  // Term t reads plane t % planes, from pixel t / planes * plane_shift on.
  int64_t planes;
  int64_t plane_shift;
  int64_t plane_used;
  int64_t plane_size;
  // A tap's values are gathered for so many pixels. Those of a term's second tap start at
  // `second_tap`: among the first's at stride 1, and otherwise apart.
  int64_t gathered_pixels;
  int64_t second_tap;
  bool gathers_twice;
  // The input rows that are kept staged.
  int64_t slots;

  // From one site to the next: whole pixels.
  int64_t period;
  // In a row, rounded up to half tiles.
  int64_t sites;
  int64_t block_size;
  int64_t blocks;
  // A row's tiles reach this far, which may be past its end.
  int64_t reach;

  // In bytes from the scratch's first cache line. `halves` has the two taps of a term before
  // they are paired.
  struct {
    int64_t sums, weights, sources, zeros, residents, halves, planes, spare_row, end;
  } at;

  // The last block overlaps the one before it, so as to end with the period.
  [[nodiscard]] int64_t block_start(int64_t block) const {
    return std::min(block * block_size, period > block_size ? period - block_size : 0);
  }
};

// The start of the scratch.
struct DepthwiseHeader {
  DepthwiseLayout layout;
  bool has_small_sums;
};

constexpr int64_t divide_up(int64_t dividend, int64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

// The period that takes the fewest tiles. More pixels leave fewer lanes empty in a period's last
// block, and more at the row's end.
inline int64_t best_period(int64_t width, int64_t channels, int64_t block_size) {
  const auto tiles = [&](int64_t pixels) {
    return divide_up(width, kSites / 2 * pixels) * divide_up(pixels * channels, block_size);
  };
  int64_t best = 1;
  for (int64_t pixels = 2; pixels <= block_size / std::gcd(channels, block_size); ++pixels) {
    if (tiles(pixels) < tiles(best)) best = pixels;
  }
  return best * channels;
}

// Staging only copies floats. That pays if it fills many more lanes, or if the pixels of a tile
// would push each other out of the cache: they share two of its sets when 2 KiB apart.
inline bool reads_in_place(const Params& params, const DepthwiseForm& form) {
  const int64_t channels = params.output_channels;
  const int64_t block_size = kBlock * form.lanes;
  const bool fills_lanes = channels % block_size == 0 || channels > 3 * block_size;
  const bool crowds_cache = params.window.width.stride == 1 && channels * kLaneBytes % 2048 == 0;
  return form.taps_in_term == 1 && channels == params.input_channels && fills_lanes &&
         !crowds_cache;
}

inline void plan_planes(DepthwiseLayout& layout, const Params& params, const DepthwiseForm& form) {
  const WindowAxis& height = params.window.height;
  const WindowAxis& width = params.window.width;
  const int64_t term_step = form.taps_in_term * width.dilation;
  const int64_t common = std::gcd(term_step, int64_t{width.stride});
  layout.planes = std::min(width.stride / common, layout.terms);
  layout.plane_shift = term_step / common;
  const int64_t pixels = std::min(
      width.output + (layout.terms - 1) / layout.planes * layout.plane_shift, kMaxScratchBytes);
  layout.plane_used = pixels * params.output_channels;
  // With room for a vector to run over.
  layout.plane_size = (divide_up(layout.plane_used, layout.block_size) + 1) * layout.block_size;

  layout.gathered_pixels = pixels;
  if (form.taps_in_term == 2 && layout.columns.count > 1) {
    layout.gathers_twice = width.stride > 1;
    // A vector of bytes runs over by as much as two blocks.
    layout.second_tap = layout.gathers_twice ? layout.plane_size + layout.block_size
                                             : int64_t{width.dilation} * params.output_channels;
    if (!layout.gathers_twice) layout.gathered_pixels += width.dilation;
  }
  layout.slots = std::min<int64_t>((layout.rows.count - 1) * height.dilation + 1, height.input);
}

inline void place_in_scratch(DepthwiseLayout& layout, const DepthwiseForm& form) {
  int64_t& end = layout.at.end;
  const auto reserve = [&](int64_t count, int64_t bytes) {
    // Cut short, the product cannot overflow and is still too large.
    const int64_t size = std::min(count, kMaxScratchBytes) * std::min(bytes, kMaxScratchBytes);
    return std::exchange(end, end + divide_up(size, kCacheLine) * kCacheLine);
  };
  const int64_t all_terms = layout.rows.count * layout.terms;
  reserve(1, sizeof(DepthwiseHeader));
  layout.at.sums = reserve(layout.blocks * kBlock, form.sum_bytes);
  layout.at.weights = reserve(all_terms, layout.blocks * layout.block_size * kLaneBytes);
  layout.at.sources = reserve(all_terms, kSites * sizeof(void*));
  layout.at.zeros = reserve(layout.is_in_place ? layout.period : 0, kLaneBytes);
  layout.at.residents = reserve(layout.slots, sizeof(int64_t));
  const int64_t halves = layout.second_tap + layout.plane_size + layout.block_size;
  layout.at.halves = reserve(form.taps_in_term == 2 ? halves : 0, kLaneBytes / 2);
  layout.at.planes = reserve(layout.slots * layout.planes, layout.plane_size * kLaneBytes);
  // It comes last because the sources of a tile may lie that far past a plane.
  layout.at.spare_row = reserve(layout.reach + kSites * layout.period, kLaneBytes);
}

// Of no use if it ends past kMaxScratchBytes.
inline DepthwiseLayout depthwise_layout(const Params& params, const DepthwiseForm& form) {
  const WindowAxis& width = params.window.width;
  DepthwiseLayout layout{};
  layout.rows = used_taps(params.window.height);
  layout.columns = used_taps(width);
  layout.terms = divide_up(layout.columns.count, form.taps_in_term);

  layout.block_size = kBlock * form.lanes;
  const int64_t channels = params.output_channels;
  layout.is_in_place = reads_in_place(params, form);
  layout.period =
      layout.is_in_place ? channels : best_period(width.output, channels, layout.block_size);
  layout.blocks = divide_up(layout.period, layout.block_size);
  layout.sites = divide_up(width.output * channels, kSites / 2 * layout.period) * (kSites / 2);
  layout.reach = (layout.sites - 1) * layout.period + std::max(layout.period, layout.block_size);

  if (!layout.is_in_place) plan_planes(layout, params, form);
  place_in_scratch(layout, form);
  return layout;
}

}  // namespace litecheck::kernels::simd
