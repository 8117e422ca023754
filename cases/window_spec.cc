#include "cases/window_spec.h"

#include <algorithm>

#include "cases/shape_spec.h"

namespace litecheck::cases {
namespace {

// A quantity that each axis has, with a name for the larger of the two.
struct ByAxis {
  Parameter height;
  Parameter width;
  Parameter larger;
};

constexpr ByAxis knobs_by_axis(std::string_view height, std::string_view width,
                               std::string_view larger) {
  return {in_family(larger, count_parameter(height)), in_family(larger, count_parameter(width)),
          count_parameter(larger, Use::kSummary)};
}

// A derived parameter joins the family of the knob that drives it most.
constexpr Parameter derived(const ByAxis& source, std::string_view name) {
  return in_family(source.larger.name, count_parameter(name, Use::kDerived));
}

constexpr ByAxis derived_by_axis(const ByAxis& source, std::string_view height,
                                 std::string_view width, std::string_view larger) {
  return {derived(source, height), derived(source, width), derived(source, larger)};
}

constexpr std::array<std::string_view, 2> kPaddingLabels{"VALID", "SAME"};
constexpr Parameter kPadding = choice_parameter("padding", kPaddingLabels);

constexpr ByAxis kInputSize = knobs_by_axis("input_h", "input_w", "input_size");
constexpr ByAxis kFilter = knobs_by_axis("filter_h", "filter_w", "filter_size");
constexpr ByAxis kStride = knobs_by_axis("stride_h", "stride_w", "stride");
constexpr ByAxis kDilation = knobs_by_axis("dilation_h", "dilation_w", "dilation");
constexpr ByAxis kOutputSize = derived_by_axis(kInputSize, "output_h", "output_w", "output_size");
// Cells of padding on an axis, both ends together.
constexpr ByAxis kPad = derived_by_axis(kFilter, "pad_h", "pad_w", "pad");
// Cells at the end of an axis that no window reads.
constexpr ByAxis kUnread = derived_by_axis(kStride, "unread_h", "unread_w", "unread");
constexpr Parameter kOutputElements = in_family("size", count_parameter("elements", Use::kDerived));
constexpr Parameter kTaps = derived(kFilter, "taps");
constexpr Parameter kOddPad = in_family("padding", flag_parameter("odd_pad", Use::kDerived));
constexpr Parameter kFilterPassesInput =
    in_family("filter_size", flag_parameter("filter_passes_input", Use::kDerived));

using Axis = WindowLayout::Axis;

int64_t span_of(Axis axis) { return int64_t{axis.filter - 1} * axis.dilation + 1; }

Axis draw_slide(Choices& choices, WindowLimits limits) {
  Axis axis{};
  axis.filter = choices.percent(8)
                    ? choices.between(1, 12)
                    : choices.pick({1, 2, 3, 3, limits.usual_filter - 1, limits.usual_filter});
  axis.stride = choices.percent(4) ? choices.between(1, 9) : choices.pick({1, 1, 1, 2, 2, 3, 4});
  axis.dilation = limits.has_dilation ? choices.pick({1, 1, 1, 1, 1, 2, 2, 3, 4}) : 1;
  return axis;
}

// Any input size that gives `outputs`, so that cells may be left over or padding cut short.
int32_t draw_input_size(Choices& choices, Axis axis, int32_t outputs, bool is_same) {
  const int32_t first = is_same ? 1 : static_cast<int32_t>(span_of(axis));
  return first + (outputs - 1) * axis.stride + choices.between(0, axis.stride - 1);
}

void set_both(const ByAxis& parameters, int64_t height, int64_t width, Spec& spec) {
  spec.set(parameters.height, height);
  spec.set(parameters.width, width);
}

}  // namespace

void draw_window(Choices& choices, WindowLimits limits, Spec& spec) {
  bool is_same = choices.percent(50);
  int32_t channels = draw_channels(choices);
  Axis height = draw_slide(choices, limits);
  Axis width = draw_slide(choices, limits);
  int32_t output_height = choices.between(1, 4);
  int32_t output_width = choices.between(1, 5);

  // One thing at a time is pushed far, and the rest kept small, so that cases stay cheap.
  const uint32_t emphasis = choices.below(100);
  if (emphasis >= 99) {
    // Enough taps to overflow a narrow accumulator or an 8-bit count.
    height = {choices.between(1, 26), choices.between(1, 2), 1};
    width = {choices.between(260, 640) / height.filter + 1, 1, 1};
    output_height = std::min(output_height, 2);
    output_width = is_same ? width.filter : 2;
    channels = is_same ? 1 : std::min(channels, 17);
  } else if (emphasis >= 95) {
    // A row or a column that is longer than a tile.
    output_width = choices.percent(10) ? choices.between(129, 300) : choices.between(6, 40);
    output_height = std::min(output_height, 2);
    if (choices.percent(40)) std::swap(output_height, output_width);
    channels = std::min(channels, std::max(output_height, output_width) > 40 ? 2 : 9);
  } else if (emphasis >= 83) {
    // Deep padding: several windows hang over each end, or over both at once.
    is_same = true;
    const bool is_tall = choices.percent(60);
    const bool is_wide = !is_tall || choices.percent(30);
    if (is_tall) height.filter = choices.between(6, 13);
    if (is_wide) width.filter = choices.between(6, 13);
    (is_tall ? height : width).stride = choices.between(1, 3);
    (is_tall ? output_height : output_width) = choices.between(2, 6);
    channels = std::min(channels, is_tall && is_wide ? 3 : 9);
  } else if (emphasis >= 62) {
    // What image models use, and so what has fast paths.
    height.filter = choices.pick({3, 3, 3, 1, 2, 5});
    height.stride = choices.between(1, 2);
    height.dilation = 1;
    width = height;
    if (choices.percent(60)) channels = choices.pick({8, 16, 16, 24, 32});
  }
  if (channels > 40) {
    output_height = std::min(output_height, 2);
    output_width = std::min(output_width, 3);
  }

  spec.set(kPadding, is_same);
  spec.set(kBatch, choices.percent(20) ? choices.pick({2, 2, 2, 3}) : 1);
  spec.set(kChannels, channels);
  spec.set(kInputSize.height, draw_input_size(choices, height, output_height, is_same));
  spec.set(kInputSize.width, draw_input_size(choices, width, output_width, is_same));
  set_both(kFilter, height.filter, width.filter, spec);
  set_both(kStride, height.stride, width.stride, spec);
  set_both(kDilation, height.dilation, width.dilation, spec);
}

WindowLayout window_of(const Spec& spec) {
  const bool is_same = spec.flag(kPadding);
  const Axis height{spec.whole(kFilter.height), spec.whole(kStride.height),
                    spec.whole(kDilation.height)};
  const Axis width{spec.whole(kFilter.width), spec.whole(kStride.width),
                   spec.whole(kDilation.width)};
  const auto input_size = [&](const Parameter& size, Axis axis) {
    const int64_t least = is_same ? 1 : std::min<int64_t>(span_of(axis), INT32_MAX);
    return std::max(spec.whole(size), static_cast<int32_t>(least));
  };
  return {.input = {spec.whole(kBatch), input_size(kInputSize.height, height),
                    input_size(kInputSize.width, width), spec.whole(kChannels)},
          .padding = is_same ? Padding::SAME : Padding::VALID,
          .height = height,
          .width = width};
}

void describe_window(const Shape& input, const oracle::Slides& slides, int64_t output_channels,
                     bool has_dilation, Spec& spec) {
  using oracle::Slide;
  const auto describe = [&](const ByAxis& parameters, auto measure) {
    const int64_t height = std::invoke(measure, slides.height);
    const int64_t width = std::invoke(measure, slides.width);
    set_both(parameters, height, width, spec);
    spec.set(parameters.larger, std::max(height, width));
  };
  const auto on_either_axis = [&](auto test) { return test(slides.height) || test(slides.width); };

  spec.set(kPadding, slides.height.padding == Padding::SAME);
  if (has_dilation) describe(kDilation, &Slide::dilation);
  describe(kStride, &Slide::stride);
  describe(kFilter, &Slide::filter);
  spec.set(kBatch, input[0]);
  spec.set(kChannels, input[3]);
  describe(kInputSize, &Slide::input);
  describe(kOutputSize, &Slide::outputs);
  describe(kPad, [](const Slide& slide) { return std::max<int64_t>(slide.overhang(), 0); });
  describe(kUnread, [](const Slide& slide) { return std::max<int64_t>(-slide.overhang(), 0); });
  spec.set(kOutputElements,
           output_channels * input[0] * slides.height.outputs() * slides.width.outputs());
  spec.set(kTaps, slides.height.filter * slides.width.filter);
  spec.set(kOddPad, on_either_axis([](const Slide& slide) { return slide.overhang() % 2 == 1; }));
  spec.set(kFilterPassesInput,
           on_either_axis([](const Slide& slide) { return slide.span() > slide.input; }));
}

}  // namespace litecheck::cases
