#include "cases/spec/window_spec.h"

#include <algorithm>

#include "cases/spec/shape_spec.h"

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

constexpr ByAxis from_zero(const ByAxis& parameters) {
  return {or_zero(parameters.height), or_zero(parameters.width), or_zero(parameters.larger)};
}

constexpr std::array<std::string_view, 2> kPaddingLabels{"VALID", "SAME"};
constexpr Parameter kPadding = choice_parameter("padding", kPaddingLabels);

constexpr ByAxis kInputSize = knobs_by_axis("input_h", "input_w", "input_size");
constexpr ByAxis kFilter = knobs_by_axis("filter_h", "filter_w", "filter_size");
constexpr ByAxis kStride = knobs_by_axis("stride_h", "stride_w", "stride");
constexpr ByAxis kDilation = knobs_by_axis("dilation_h", "dilation_w", "dilation");
constexpr ByAxis kOutputSize = derived_by_axis(kInputSize, "output_h", "output_w", "output_size");
// Cells of padding on an axis, both ends together.
constexpr ByAxis kPad = from_zero(derived_by_axis(kFilter, "pad_h", "pad_w", "pad"));
// Cells at the end of an axis that no window reads.
constexpr ByAxis kUnread = from_zero(derived_by_axis(kStride, "unread_h", "unread_w", "unread"));
constexpr Parameter kOutputElements = in_family("size", count_parameter("elements", Use::kDerived));
constexpr Parameter kTaps = derived(kFilter, "taps");
constexpr Parameter kOddPad = in_family("padding", flag_parameter("odd_pad", Use::kDerived));
constexpr Parameter kFilterPassesInput =
    in_family("filter_size", flag_parameter("filter_passes_input", Use::kDerived));

using Axis = WindowLayout::Axis;

int64_t span_of(Axis axis) { return int64_t{axis.filter - 1} * axis.dilation + 1; }

// One axis, drawn from the side of its outputs.
struct Side {
  Axis slide{1, 1, 1};
  int32_t outputs = 1;
};

struct Window {
  bool is_same = false;
  int32_t batch = 1;
  int32_t channels = 1;
  Side height;
  Side width;
  // Whether the windows end where the input does.
  bool is_flush = false;
};

Side draw_side(Choices& choices, WindowLimits limits, int32_t most_outputs) {
  Side side;
  Axis& slide = side.slide;
  slide.filter = choices.percent(8) ? choices.between(1, 12)
                 : choices.option(80, 95)
                     ? choices.pick({2, 3, 3, limits.usual_filter - 1, limits.usual_filter})
                     : 1;
  slide.stride = choices.percent(4)       ? choices.between(1, 9)
                 : choices.option(50, 70) ? choices.pick({2, 2, 2, 3, 4})
                                          : 1;
  if (limits.has_dilation && choices.option(28, 70))
    slide.dilation = choices.percent(6) ? choices.between(5, 12) : choices.pick({2, 2, 3, 4});
  side.outputs = choices.between(choices.theme() == Theme::kBusy ? 2 : 1, most_outputs);
  return side;
}

// Each of these makes a kind of window that kernels have a path of their own for, or pushes one
// size far and keeps the rest small, so that cases stay cheap.

void leave_as_drawn(Choices& /*choices*/, Window& /*window*/) {}

// What image models use.
void make_square(Choices& choices, Window& window) {
  Axis& slide = window.height.slide;
  slide.filter = choices.pick({3, 3, 3, 3, 2, 5, 7});
  slide.stride = choices.between(1, 2);
  if (slide.stride > 1 || !choices.percent(40)) slide.dilation = 1;
  window.width.slide = slide;
  window.is_flush = choices.percent(45);  // Their sizes are multiples of the stride.
  if (choices.percent(60)) window.channels = choices.pick({8, 16, 16, 16, 24, 32, 3, 1});
}

// Several tiles each way.
void make_image(Choices& choices, Window& window) {
  make_square(choices, window);
  window.height.slide.filter = window.width.slide.filter = choices.pick({3, 3, 3, 2, 1});
  window.height.outputs = choices.between(6, 13);
  window.width.outputs = choices.between(6, 18);
  window.channels = std::min(window.channels, choices.pick({2, 4, 8, 8, 16}));
  window.batch = 1;
}

void make_pointwise(Choices& choices, Window& window) {
  for (Side* side : {&window.height, &window.width})
    side->slide = {1, choices.percent(35) ? side->slide.stride : 1, 1};
  if (choices.percent(60)) window.channels = choices.pick({4, 8, 8, 16, 16, 32, 64});
}

// As for sound.
void make_one_dimensional(Choices& choices, Window& window) {
  window.height = {};
  window.width.slide.filter = choices.between(2, 10);
  if (choices.percent(70)) window.width.slide.dilation = 1;
  window.width.outputs = choices.between(1, choices.percent(50) ? 24 : 4);
  if (choices.percent(25)) std::swap(window.height, window.width);
}

// One window is the whole image, or windows lie side by side.
void make_tiling(Choices& choices, Window& window) {
  const bool is_global = choices.percent(60);
  for (Side* side : {&window.height, &window.width}) {
    const int32_t filter = is_global ? choices.between(1, 9) : window.height.slide.filter;
    side->slide = {filter, is_global && choices.percent(50) ? 1 : filter, 1};
    if (is_global) side->outputs = 1;
  }
  window.is_flush = true;
  if (is_global) window.is_same = false;
}

// Several windows hang over each end, or over both at once.
void make_deep_padding(Choices& choices, Window& window) {
  window.is_same = true;
  const bool is_tall = choices.percent(60);
  const bool is_wide = !is_tall || choices.percent(30);
  if (is_tall) window.height.slide.filter = choices.between(6, 13);
  if (is_wide) window.width.slide.filter = choices.between(6, 13);
  Side& side = is_tall ? window.height : window.width;
  side.slide.stride = choices.between(1, 3);
  side.outputs = choices.between(2, 6);
  window.channels = std::min(window.channels, is_tall && is_wide ? 3 : 9);
}

// A row or a column that is longer than a tile.
void make_long(Choices& choices, Window& window) {
  const bool is_far = choices.percent(15);
  window.width.outputs = is_far ? choices.between(129, 300) : choices.between(6, 40);
  window.height.outputs = std::min(window.height.outputs, 2);
  if (choices.percent(40)) std::swap(window.height.outputs, window.width.outputs);
  window.channels = std::min(window.channels, is_far ? 2 : 9);
  window.batch = 1;
}

// Enough taps to overflow a narrow accumulator or an 8-bit count.
void make_many_taps(Choices& choices, Window& window) {
  window.is_same = choices.percent(20);
  const int32_t rows = choices.between(window.is_same ? 12 : 1, 26);
  const int32_t columns = choices.between(260, 700) / rows + 1;
  window.height = {{rows, window.is_same ? rows / 2 : choices.between(1, 2), 1},
                   window.is_same ? 3 : 1};
  window.width = {{columns, window.is_same ? columns / 2 : 1, 1}, window.is_same ? 3 : 2};
  window.channels = std::min(window.channels, window.is_same ? 1 : choices.pick({2, 4, 9, 17}));
  window.batch = 1;
}

// More channels than a block of accumulators has room for.
void make_deep(Choices& choices, Window& window) {
  window.channels = draw_long_size(choices);
  const int32_t filter = choices.pick({1, 1, 2, 3});
  window.height = {{filter, 1, 1}, 1};
  window.width = {{filter, 1, 1}, choices.between(1, 2)};
  window.batch = 1;
}

void make_huge(Choices& choices, Window& window) {
  window.channels = choices.between(8, 9);
  window.height = {{choices.between(1, 2), 1, 1}, choices.between(91, 94)};
  window.width = {{2, 1, 1}, choices.between(91, 94)};
  window.batch = 1;
}

struct Emphasis {
  int32_t percent;
  void (*apply)(Choices& choices, Window& window);
};
constexpr auto kEmphases = std::to_array<Emphasis>({{33, leave_as_drawn},
                                                    {21, make_square},
                                                    {3, make_image},
                                                    {10, make_pointwise},
                                                    {10, make_one_dimensional},
                                                    {6, make_tiling},
                                                    {10, make_deep_padding},
                                                    {4, make_long},
                                                    {2, make_many_taps},
                                                    {1, make_deep}});

void emphasize(Choices& choices, Window& window) {
  if (choices.theme() == Theme::kHuge) return make_huge(choices, window);
  int32_t share = choices.between(0, 99);
  for (const Emphasis& emphasis : kEmphases) {
    if (share < emphasis.percent) return emphasis.apply(choices, window);
    share -= emphasis.percent;
  }
}

// Any input size that gives the outputs, so that cells may be left over or padding cut short.
int32_t draw_input_size(Choices& choices, const Window& window, const Side& side) {
  const Axis& slide = side.slide;
  const int32_t first = window.is_same ? 1 : static_cast<int32_t>(span_of(slide));
  const int32_t spare = !window.is_flush ? choices.between(0, slide.stride - 1)
                        : window.is_same ? slide.stride - 1
                                         : 0;
  return first + (side.outputs - 1) * slide.stride + spare;
}

void set_both(const ByAxis& parameters, int64_t height, int64_t width, Spec& spec) {
  spec.set(parameters.height, height);
  spec.set(parameters.width, width);
}

}  // namespace

int32_t draw_batch(Choices& choices) {
  return choices.option(17, 60) ? choices.pick({2, 2, 2, 2, 3, 3, 4, 5}) : 1;
}

WindowCost draw_window(Choices& choices, WindowLimits limits, Spec& spec) {
  Window window;
  window.is_same = choices.option(45, 90);
  window.batch = draw_batch(choices);
  window.channels = draw_channels(choices);
  window.height = draw_side(choices, limits, window.batch > 1 ? 3 : 4);
  window.width = draw_side(choices, limits, window.batch > 1 ? 3 : 5);
  emphasize(choices, window);
  auto& [is_same, batch, channels, height, width, is_flush] = window;
  if (channels > 40) {
    batch = std::min(batch, 2);
    height.outputs = std::min(height.outputs, channels > 100 ? 1 : 2);
    width.outputs = std::min(width.outputs, 3);
  }

  spec.set(kPadding, is_same);
  spec.set(kBatch, batch);
  spec.set(kChannels, channels);
  spec.set(kInputSize.height, draw_input_size(choices, window, height));
  spec.set(kInputSize.width, draw_input_size(choices, window, width));
  set_both(kFilter, height.slide.filter, width.slide.filter, spec);
  set_both(kStride, height.slide.stride, width.slide.stride, spec);
  set_both(kDilation, height.slide.dilation, width.slide.dilation, spec);
  return {batch * height.outputs * width.outputs, height.slide.filter * width.slide.filter};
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
