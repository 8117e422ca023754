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

struct AxisContact {
  int64_t tap;
  int64_t position;
};
// Replaces `contacts` with those of one output position. Padding makes none.
void find_contacts(const Slide& slide, int64_t output_position, std::vector<AxisContact>& contacts);

// Calls `visit(output_pixel, contact)` for every tap that falls inside the input, with output
// pixels in rising order.
template <typename Visit>
void for_each_contact(int64_t batches, const Slides& slides, Visit visit) {
  const auto& [height, width] = slides;
  const int32_t output_height = height.outputs();
  const int32_t output_width = width.outputs();
  std::vector<AxisContact> rows;
  std::vector<AxisContact> columns;
  size_t output_pixel = 0;
  for (int64_t batch = 0; batch < batches; ++batch) {
    for (int64_t y = 0; y < output_height; ++y) {
      find_contacts(height, y, rows);
      for (int64_t x = 0; x < output_width; ++x, ++output_pixel) {
        find_contacts(width, x, columns);
        for (const AxisContact row : rows) {
          for (const AxisContact column : columns) {
            const int64_t tap = row.tap * width.filter + column.tap;
            const int64_t pixel =
                (batch * height.input + row.position) * width.input + column.position;
            visit(output_pixel, Contact{static_cast<size_t>(tap), static_cast<size_t>(pixel)});
          }
        }
      }
    }
  }
}

}  // namespace litecheck::oracle
