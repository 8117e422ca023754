#pragma once

#include <litecheck/target.h>

#include <algorithm>
#include <cstdint>

namespace litecheck::kernels {

using WindowAxis = litecheck_axis;
using Window = litecheck_window;

// The filter taps [first, end) that fall inside the input; tap t reads origin + t * dilation.
struct Taps {
  int64_t origin;
  int64_t first;
  int64_t end;
};

constexpr Taps taps_at(const WindowAxis& axis, int64_t output_position) {
  const int64_t origin = output_position * axis.stride - axis.pad_before;
  const auto taps_before = [&](int64_t position) {
    const int64_t distance = std::max<int64_t>(position - origin, 0);
    return axis.dilation == 1 ? distance : (distance + axis.dilation - 1) / axis.dilation;
  };
  return {origin, taps_before(0), std::min<int64_t>(taps_before(axis.input), axis.filter)};
}

}  // namespace litecheck::kernels
