#include "oracle/ops/conv.h"

#include "cases/shape_spec.h"
#include "cases/weights_spec.h"
#include "cases/window_spec.h"

// `channels` counts the input's, within one group. For TRANSPOSE_CONV the window's parameters are
// those of the convolution that it undoes, so its `input_h` is the height of the output.
namespace litecheck::cases {
namespace {

constexpr Parameter kDepthMultiplier = count_parameter("depth_multiplier");
constexpr Parameter kAllChannels =
    in_family("channels", count_parameter("output_channels", Use::kDerived));
constexpr Parameter kGroups = count_parameter("groups");
constexpr Parameter kShapeIsInput = flag_parameter("shape_is_input");

void draw_depth_multiplier(Choices& choices, WindowCost cost, Spec& spec) {
  if (!choices.option(26, 72) || choices.theme() == Theme::kHuge) return;
  spec.set(kDepthMultiplier, choices.pick({2, 2, 3, 4, 4, 4, 5, 8, 8, 12, 16, 20, 32}));
  const int32_t outputs = choices.percent(25) ? 1600 : 350;
  std::array channels{spec.whole(kChannels)};
  fit_product(choices, channels,
              std::max(outputs / cost.output_pixels / spec.whole(kDepthMultiplier), 2));
  spec.set(kChannels, channels[0]);
}

// Both sides are wide at once where the window is cheap.
void draw_output_channels(Choices& choices, WindowCost cost, Spec& spec) {
  const int32_t depth = spec.whole(kChannels);
  if (choices.theme() == Theme::kHuge) return spec.set(kOutputChannels, depth);
  if (spec.op() == OpCode::CONV_2D && choices.option(6, 65))
    spec.set(kGroups, choices.pick({2, 2, 2, 3, 3, 4}));
  std::array channels{draw_channels(choices), depth};
  const int32_t products = choices.percent(15) ? 150'000 : 20'000;
  const int32_t budget =
      std::max(products / cost.output_pixels / cost.taps / spec.whole(kGroups), 16);
  if (choices.percent(50)) {
    fit_product(choices, channels, budget);
  } else {
    fit_product(choices, std::span(channels).first(1), std::max(budget / depth, 2));
  }
  spec.set(kOutputChannels, channels[0]);
  spec.set(kChannels, channels[1]);
}

void draw_conv(Choices& choices, Spec& spec) {
  const bool is_transposed = spec.op() == OpCode::TRANSPOSE_CONV;
  const WindowCost cost =
      draw_window(choices, {.has_dilation = !is_transposed, .usual_filter = 4}, spec);
  (spec.op() == OpCode::DEPTHWISE_CONV_2D ? draw_depth_multiplier : draw_output_channels)(
      choices, cost, spec);
  if (is_transposed) spec.set(kShapeIsInput, choices.percent(10));
  draw_weighted(choices, spec);
}

template <typename Options>
Options window_options(const Spec& spec, const WindowLayout& window) {
  Options options;
  options.padding = window.padding;
  options.stride_w = window.width.stride;
  options.stride_h = window.height.stride;
  options.activation = activation_of(spec);
  if constexpr (requires { options.dilation_w; }) {
    options.dilation_w = window.width.dilation;
    options.dilation_h = window.height.dilation;
  }
  if constexpr (requires { options.bias_type; }) options.bias_type = bias_type_option(spec);
  if constexpr (requires { options.depth_multiplier; })
    options.depth_multiplier = spec.whole(kDepthMultiplier);
  return options;
}

Layout lay_out_conv(const Spec& spec) {
  WindowLayout window = window_of(spec);
  const bool is_depthwise = spec.op() == OpCode::DEPTHWISE_CONV_2D;
  Layout layout{make_operator(spec, {.int8 = 3, .int16 = is_depthwise ? 5 : 4})};
  if (window.height.dilation > 1 || window.width.dilation > 1)
    layout.op.version = std::max(layout.op.version, 2);
  const int32_t depth = window.input[3];
  const int32_t channels = is_depthwise ? depth * spec.whole(kDepthMultiplier)
                                        : spec.whole(kOutputChannels) * spec.whole(kGroups);
  window.input[3] *= spec.whole(kGroups);
  layout.add_input(Role::kActivation, make_tensor(spec, kInput, window.input));
  if (is_depthwise) {
    layout.op.options.Set(window_options<schema::DepthwiseOptionsT>(spec, window));
    add_weights(spec, {1, window.height.filter, window.width.filter, channels}, 3, layout);
  } else {
    layout.op.options.Set(window_options<schema::ConvOptionsT>(spec, window));
    add_weights(spec, {channels, window.height.filter, window.width.filter, depth}, 0, layout);
  }
  add_bias_and_output(spec, channels, layout);
  return layout;
}

Layout lay_out_transpose_conv(const Spec& spec) {
  const WindowLayout window = window_of(spec);
  const Shape& image = window.input;
  const int32_t channels = spec.whole(kOutputChannels);
  const auto extent = [&](int32_t size, WindowLayout::Axis axis) {
    return oracle::Slide{size, axis.filter, axis.stride, 1, window.padding}.outputs();
  };
  Layout layout{make_operator(spec, {.int8 = 3, .int16 = 3})};
  layout.op.options.Set(window_options<schema::TransposeConvOptionsT>(spec, window));
  const Shape output{image[0], image[1], image[2], channels};
  add_indices(layout, {4}, {output.begin(), output.end()});
  layout.inputs[0].is_constant = !spec.flag(kShapeIsInput);
  add_weights(spec, {channels, window.height.filter, window.width.filter, image[3]}, 0, layout);
  layout.add_input(Role::kActivation, make_tensor(spec, kInput,
                                                  {image[0], extent(image[1], window.height),
                                                   extent(image[2], window.width), image[3]}));
  add_bias_and_output(spec, channels, layout);
  layout.outputs[0].shape = output;
  return layout;
}

void describe_conv(const Node& node, Spec& spec) {
  auto [image, slides, activation] = oracle::conv_geometry(node);
  const bool is_transposed = node.code() == OpCode::TRANSPOSE_CONV;
  const int32_t depth = node.input(1).shape[3];
  const int32_t channels = node.output().shape[3];
  spec.set(kActivation, activation);
  if (node.code() == OpCode::DEPTHWISE_CONV_2D) {
    spec.set(kDepthMultiplier, channels / image[3]);
    spec.set(kAllChannels, channels);
  } else {
    const int32_t groups = is_transposed ? 1 : image[3] / depth;
    spec.set(is_transposed ? kShapeIsInput : kGroups,
             is_transposed ? !node.input(0).is_constant : groups);
    spec.set(kOutputChannels, channels / groups);
    image[3] = depth;
  }
  describe_window(image, slides, channels, /*has_dilation=*/!is_transposed, spec);
  describe_weighted(node, is_transposed ? 2 : 0, is_transposed ? 3 : 2, spec);
}

}  // namespace

OpCases conv_cases(OpCode code) {
  if (code != OpCode::TRANSPOSE_CONV)
    return {code, kFloatAndQuantized, draw_conv, lay_out_conv, describe_conv};
  return {code,          kFloatAndQuantized, draw_conv, lay_out_transpose_conv,
          describe_conv, /*data_input=*/2};
}

}  // namespace litecheck::cases
