#pragma once

#include "kernels/taps.h"

// Cuts an output into rectangles whose pixels all use the same taps: the interior, the borders and
// the corners. Within one, no tap needs a test for padding.
namespace litecheck::kernels::simd {

// Output positions along one axis whose taps differ only in their origin.
struct Stretch {
  int64_t first;
  int64_t count;
  // Those of the first position.
  Taps taps;

  [[nodiscard]] int64_t tap_count() const { return std::max<int64_t>(taps.end - taps.first, 0); }
};

inline Stretch stretch_from(const WindowAxis& axis, int64_t first) {
  const Taps taps = taps_at(axis, first);
  int64_t end = first + 1;
  for (; end < axis.output; ++end) {
    const Taps next = taps_at(axis, end);
    if (next.first != taps.first || next.end != taps.end) break;
  }
  return {first, end - first, taps};
}

// A rectangle of items in a flat array.
struct Grid {
  int64_t start;
  int64_t rows;
  int64_t columns;
  int64_t row_step;
  int64_t column_step;

  [[nodiscard]] int64_t count() const { return rows * columns; }
  [[nodiscard]] int64_t at(int64_t row, int64_t column) const {
    return start + row * row_step + column * column_step;
  }
};

struct Region {
  // The first channel of each output pixel, and of the input pixel under its first tap.
  Grid outputs;
  Grid origins;
  // Each tap's distance from that origin, and its number in the filter.
  Grid offsets;
  Grid taps;
};

inline Region region_of(const litecheck_params& params, int64_t batch, const Stretch& rows,
                        const Stretch& columns) {
  const WindowAxis& height = params.window.height;
  const WindowAxis& width = params.window.width;
  const int64_t input_pixel = params.input_channels;
  const int64_t input_row = input_pixel * width.input;
  const int64_t output_pixel = params.output_channels;
  const int64_t output_row = output_pixel * width.output;
  const int64_t y = batch * height.input + rows.taps.origin + rows.taps.first * height.dilation;
  const int64_t x = columns.taps.origin + columns.taps.first * width.dilation;
  return {
      .outputs = {(batch * height.output + rows.first) * output_row + columns.first * output_pixel,
                  rows.count, columns.count, output_row, output_pixel},
      .origins = {y * input_row + x * input_pixel, rows.count, columns.count,
                  height.stride * input_row, width.stride * input_pixel},
      .offsets = {0, rows.tap_count(), columns.tap_count(), height.dilation * input_row,
                  width.dilation * input_pixel},
      .taps = {rows.taps.first * width.filter + columns.taps.first, rows.tap_count(),
               columns.tap_count(), width.filter, 1}};
}

template <typename Visit>
void for_each_region(const litecheck_params& params, Visit visit) {
  const Window& window = params.window;
  for (int64_t batch = 0; batch < window.batches; ++batch) {
    for (int64_t y = 0; y < window.height.output;) {
      const Stretch rows = stretch_from(window.height, y);
      for (int64_t x = 0; x < window.width.output;) {
        const Stretch columns = stretch_from(window.width, x);
        visit(region_of(params, batch, rows, columns));
        x += columns.count;
      }
      y += rows.count;
    }
  }
}

// No pixel has more taps inside the input.
inline int64_t most_taps(const Window& window) {
  return int64_t{std::min(window.height.filter, window.height.input)} *
         std::min(window.width.filter, window.width.input);
}

}  // namespace litecheck::kernels::simd
