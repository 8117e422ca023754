#pragma once

#include <cstdint>
#include <vector>

#include "model/node.h"
#include "model/result.h"
#include "oracle/tier.h"

namespace litecheck::oracle {

// A filter sliding along one axis. Its functions hold only after `require_slides`.
struct Slide {
  int64_t input;
  int64_t filter;
  int64_t stride;
  int64_t dilation;
  Padding padding;

  [[nodiscard]] int64_t span() const { return filter * dilation - dilation + 1; }
  [[nodiscard]] int32_t outputs() const;
  // How far the last window ends past the input if the first starts at 0. SAME spreads a positive
  // amount over both ends as padding. A negative amount counts cells that no window reads.
  [[nodiscard]] int64_t overhang() const { return (outputs() - 1) * stride + span() - input; }
  [[nodiscard]] int64_t leading_padding() const { return std::max<int64_t>(overhang(), 0) / 2; }
};

struct Slides {
  Slide height;
  Slide width;
};

// `input` is NHWC. Returns the output's shape.
Result<Shape> require_slides(const Shape& input, const Slides& slides, int32_t output_channels);
void rate_slides(const Slides& slides, Standing& standing);

// One filter tap over one input pixel, each as a row-major index.
struct Contact {
  size_t tap;
  size_t pixel;
};

// Calls `visit(tap, position)` for each tap that falls inside the input, of a window that begins at
// `start`.
template <typename Visit>
void for_each_axis_contact(const Slide& slide, int64_t start, Visit visit) {
  // Skipping most of the leading padding keeps a huge pool window cheap.
  for (int64_t tap = start < -8 ? -start / slide.dilation : 0; tap < slide.filter; ++tap) {
    const int64_t position = start + tap * slide.dilation;
    if (position >= slide.input) break;
    if (position >= 0) visit(tap, position);
  }
}

// Calls `visit(output_pixel, contact)` for every tap that falls inside the input, with output
// pixels in rising order.
template <typename Visit>
void for_each_contact(int64_t batches, const Slides& slides, Visit visit) {
  const Slide height = slides.height;
  const Slide width = slides.width;
  const int32_t output_height = height.outputs();
  const int32_t output_width = width.outputs();
  const int64_t top = height.leading_padding();
  const int64_t left = width.leading_padding();
  size_t output_pixel = 0;
  for (int64_t batch = 0; batch < batches; ++batch) {
    for (int64_t y = 0; y < output_height; ++y) {
      for (int64_t x = 0; x < output_width; ++x, ++output_pixel) {
        for_each_axis_contact(height, y * height.stride - top, [&](int64_t tap_y, int64_t row) {
          for_each_axis_contact(width, x * width.stride - left, [&](int64_t tap_x, int64_t column) {
            const int64_t pixel = (batch * height.input + row) * width.input + column;
            visit(output_pixel, Contact{static_cast<size_t>(tap_y * width.filter + tap_x),
                                        static_cast<size_t>(pixel)});
          });
        });
      }
    }
  }
}

}  // namespace litecheck::oracle
