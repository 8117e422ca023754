#pragma once

#include <utility>

#include "kernels/taps.h"

// What depthwise convolution and the pools work out from a window.
namespace litecheck::kernels::simd {

// The loops run along rows. An image and a filter of one column have the same bytes as one row.
inline litecheck_params with_long_rows(litecheck_params params) {
  Window& window = params.window;
  if (window.width.input == 1 && window.width.filter == 1) std::swap(window.height, window.width);
  return params;
}

// Along one axis, the filter's other taps meet nothing but padding. There is at least one.
struct UsedTaps {
  int64_t first;
  int64_t count;
};

inline UsedTaps used_taps(const WindowAxis& axis) {
  const int64_t first = std::min<int64_t>(taps_at(axis, axis.output - 1).first, axis.filter - 1);
  return {first, std::max<int64_t>(taps_at(axis, 0).end - first, 1)};
}

// No pixel has more taps inside the input.
inline int64_t most_taps(const Window& window) {
  return int64_t{std::min(window.height.filter, window.height.input)} *
         std::min(window.width.filter, window.width.input);
}

}  // namespace litecheck::kernels::simd
