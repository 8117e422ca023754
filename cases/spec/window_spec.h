#pragma once

#include "cases/spec/op_cases.h"
#include "oracle/window.h"

// The parameters of a filter that slides over an NHWC input.
namespace litecheck::cases {

inline constexpr Parameter kBatch = count_parameter("batch");
inline constexpr Parameter kChannels = lanes_parameter("channels");

struct WindowLimits {
  bool has_dilation;
  // The size of most filters stays at or below this, on each axis.
  int32_t usual_filter;
};

int32_t draw_batch(Choices& choices);

struct WindowCost {
  int32_t output_pixels;
  int32_t taps;
};
// Draws the batch, the channels, and each axis's input size, filter, stride and dilation.
WindowCost draw_window(Choices& choices, WindowLimits limits, Spec& spec);

struct WindowLayout {
  Shape input;
  Padding padding;
  struct Axis {
    int32_t filter;
    int32_t stride;
    int32_t dilation;
  } height, width;
};
// Under VALID padding the input grows until the filter fits.
WindowLayout window_of(const Spec& spec);

void describe_window(const Shape& input, const oracle::Slides& slides, int64_t output_channels,
                     bool has_dilation, Spec& spec);

}  // namespace litecheck::cases
