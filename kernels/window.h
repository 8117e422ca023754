#pragma once

#include <cstdint>

#include "kernels/taps.h"
#include "model/model.h"
#include "model/result.h"

namespace litecheck::kernels {

// How a filter slides along one spatial axis.
struct Sweep {
  int32_t input;
  int32_t filter;
  int32_t stride;
  int32_t dilation = 1;
};

// Works out the output size and the padding. Refuses sizes below 1, an unknown padding, a VALID
// filter that does not fit and a dilated filter past int32; nothing else can overflow.
Result<WindowAxis> plan_axis(Sweep sweep, Padding padding);
Result<Window> plan_window(int32_t batches, Sweep height, Sweep width, Padding padding);
// The same, where there may be no batch.
inline Result<Window> plan_window_or_none(int32_t batches, Sweep height, Sweep width,
                                          Padding padding) {
  Result<Window> window = plan_window(1, height, width, padding);
  if (window) window->batches = batches;
  return window;
}

// The channels that a kernel takes through a window together, so that its inner loop is vectorized.
inline constexpr int64_t kChannelRun = 32;

// Calls `visit(batch, rows, columns)` for each output pixel, in the order of storage.
template <typename Visit>
void for_each_pixel(const Window& window, Visit visit) {
  for (int64_t batch = 0; batch < window.batches; ++batch) {
    for (int64_t y = 0; y < window.height.output; ++y) {
      const Taps rows = taps_at(window.height, y);
      for (int64_t x = 0; x < window.width.output; ++x) {
        visit(batch, rows, taps_at(window.width, x));
      }
    }
  }
}

// Calls `visit(tap, pixel)` for each of one output pixel's taps, both as row-major indices.
template <typename Visit>
void for_each_tap(const Window& window, int64_t batch, Taps rows, Taps columns, Visit visit) {
  const WindowAxis height = window.height;
  const WindowAxis width = window.width;
  for (int64_t row = rows.first; row < rows.end; ++row) {
    const int64_t y = batch * height.input + rows.origin + row * height.dilation;
    for (int64_t column = columns.first; column < columns.end; ++column) {
      visit(row * width.filter + column,
            y * width.input + columns.origin + column * width.dilation);
    }
  }
}

}  // namespace litecheck::kernels
