#include "oracle/ops/conv.h"

#include "cases/spec/narrow_weights_spec.h"
#include "cases/spec/shape_spec.h"
#include "cases/spec/weights_spec.h"
#include "cases/spec/window_spec.h"
#include "model/transpose_bias.h"
#include "model/weight_form.h"

// `channels` counts the input's, within one group. For a transposed one the window's parameters are
// those of the convolution that it undoes, so its `input_h` is the height of the output.
namespace litecheck::cases::conv_ops {
namespace {

constexpr Parameter kDepthMultiplier = count_parameter("depth_multiplier");
constexpr Parameter kAllChannels =
    in_family("channels", count_parameter("output_channels", Use::kDerived));
// The products in one sum.
constexpr Parameter kTerms = in_family("size", count_parameter("terms", Use::kDerived));
constexpr Parameter kGroups = count_parameter("groups");
constexpr Parameter kShapeIsInput = flag_parameter("shape_is_input");

constexpr WeightedOp kConv{};
constexpr WeightedOp kDepthwise{.may_have_narrow_bias = false, .may_have_row_bias = false};
constexpr WeightedOp kTransposed{.input = 2, .bias = 3};
constexpr WeightedOp kTransposeBias{
    .may_have_row_bias = false, .may_lack_bias = false, .has_activation = false};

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
  const WindowCost cost = draw_window(choices, {.has_dilation = true, .usual_filter = 4}, spec);
  if (choices.theme() != Theme::kHuge && choices.option(6, 65))
    spec.set(kGroups, choices.pick({2, 2, 2, 3, 3, 4}));
  draw_output_channels(choices, cost, spec);
  draw_weighted(kConv, choices, spec);
}

void draw_depthwise(Choices& choices, Spec& spec) {
  const WindowCost cost = draw_window(choices, {.has_dilation = true, .usual_filter = 4}, spec);
  draw_depth_multiplier(choices, cost, spec);
  draw_weighted(kDepthwise, choices, spec);
}

void draw_transpose_conv(Choices& choices, Spec& spec) {
  const WindowCost cost = draw_window(choices, {.has_dilation = false, .usual_filter = 4}, spec);
  draw_output_channels(choices, cost, spec);
  spec.set(kShapeIsInput, choices.percent(10));
  draw_weighted(kTransposed, choices, spec);
}

void draw_transpose_bias(Choices& choices, Spec& spec) {
  const WindowCost cost = draw_window(choices, {.has_dilation = false, .usual_filter = 4}, spec);
  draw_output_channels(choices, cost, spec);
  draw_weighted(kTransposeBias, choices, spec);
}

template <typename Options>
Options window_options(const Spec& spec, const WindowLayout& window) {
  Options options;
  options.padding = window.padding;
  options.stride_w = window.width.stride;
  options.stride_h = window.height.stride;
  options.fused_activation_function = activation_of(spec);
  if constexpr (requires { options.dilation_w_factor; }) {
    options.dilation_w_factor = window.width.dilation;
    options.dilation_h_factor = window.height.dilation;
  }
  if constexpr (requires { options.quantized_bias_type; })
    options.quantized_bias_type = bias_type_option(spec);
  if constexpr (requires { options.depth_multiplier; })
    options.depth_multiplier = spec.whole(kDepthMultiplier);
  return options;
}

Layout lay_out_conv(const Spec& spec) {
  WindowLayout window = window_of(spec);
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(window_options<schema::Conv2DOptionsT>(spec, window));
  const int32_t depth = window.input[3];
  const int32_t channels = spec.whole(kOutputChannels) * spec.whole(kGroups);
  window.input[3] *= spec.whole(kGroups);
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, window.input));
  add_weights(spec, {channels, window.height.filter, window.width.filter, depth}, 0, layout);
  add_bias_and_output(spec, channels, layout);
  return layout;
}

Layout lay_out_depthwise(const Spec& spec) {
  const WindowLayout window = window_of(spec);
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(window_options<schema::DepthwiseConv2DOptionsT>(spec, window));
  const int32_t channels = window.input[3] * spec.whole(kDepthMultiplier);
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, window.input));
  add_weights(spec, {1, window.height.filter, window.width.filter, channels}, 3, layout);
  add_bias_and_output(spec, channels, layout);
  return layout;
}

// What the convolution that it undoes would give.
Tensor transposed_input(const Spec& spec, const WindowLayout& window) {
  const Shape& image = window.input;
  const auto extent = [&](int32_t size, WindowLayout::Axis axis) {
    return oracle::Slide{size, axis.filter, axis.stride, 1, window.padding}.outputs();
  };
  return make_tensor(
      spec, kInput,
      {image[0], extent(image[1], window.height), extent(image[2], window.width), image[3]});
}

Layout lay_out_transpose_conv(const Spec& spec) {
  const WindowLayout window = window_of(spec);
  const Shape& image = window.input;
  const int32_t channels = spec.whole(kOutputChannels);
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(window_options<schema::TransposeConvOptionsT>(spec, window));
  const Shape output{image[0], image[1], image[2], channels};
  add_indices(layout, {4}, {output.begin(), output.end()});
  layout.inputs[0].is_constant = !spec.flag(kShapeIsInput);
  add_weights(spec, {channels, window.height.filter, window.width.filter, image[3]}, 0, layout);
  layout.add_input(Content::kActivation, transposed_input(spec, window));
  add_bias_and_output(spec, channels, layout);
  layout.outputs[0].shape = output;
  return layout;
}

// The op works out its own output, which is within a stride of the one that the knobs give.
Layout lay_out_transpose_bias(const Spec& spec) {
  const WindowLayout window = window_of(spec);
  const int32_t channels = spec.whole(kOutputChannels);
  Layout layout{{.code = spec.op()}};
  layout.op.custom_options =
      write_transpose_bias_options(window_options<schema::TransposeConvOptionsT>(spec, window));
  layout.add_input(Content::kActivation, transposed_input(spec, window));
  add_weights(spec, {channels, window.height.filter, window.width.filter, window.input[3]}, 0,
              layout);
  add_bias_and_output(spec, channels, layout);
  return layout;
}

// `depth` is the input's channels within one group.
void describe_geometry(const Node& node, int32_t depth, bool has_dilation, Spec& spec) {
  auto [image, slides, activation] = oracle::conv_ops::conv_geometry(node);
  image[3] = depth;
  if (node.code() != OpCode::Convolution2DTransposeBias) spec.set(kActivation, activation);
  describe_window(image, slides, node.output().shape[3], has_dilation, spec);
  spec.set(kTerms, element_count(node.input(1).shape) / std::max(node.output().shape[3], 1));
}

void describe_conv(const Node& node, Spec& spec) {
  const int32_t depth = node.input(1).shape[3];
  const int32_t groups = node.input(0).shape[3] / depth;
  spec.set(kGroups, groups);
  spec.set(kOutputChannels, node.output().shape[3] / groups);
  describe_geometry(node, depth, /*has_dilation=*/true, spec);
  describe_weighted(kConv, node, spec);
}

void describe_depthwise(const Node& node, Spec& spec) {
  const int32_t depth = node.input(0).shape[3];
  spec.set(kDepthMultiplier, node.output().shape[3] / depth);
  spec.set(kAllChannels, node.output().shape[3]);
  describe_geometry(node, depth, /*has_dilation=*/true, spec);
  describe_weighted(kDepthwise, node, spec);
}

void describe_transpose_conv(const Node& node, Spec& spec) {
  spec.set(kShapeIsInput, !node.input(0).is_constant);
  spec.set(kOutputChannels, node.output().shape[3]);
  describe_geometry(node, node.input(1).shape[3], /*has_dilation=*/false, spec);
  describe_weighted(kTransposed, node, spec);
}

void describe_transpose_bias(const Node& node, Spec& spec) {
  spec.set(kOutputChannels, node.output().shape[3]);
  describe_geometry(node, node.input(1).shape[3], /*has_dilation=*/false, spec);
  describe_weighted(kTransposeBias, node, spec);
}

// For 16x8, any `quantized_bias_type` counts as set, even the default.
int32_t conv_version(const Node& node) {
  const DataType type = oracle::type_of(node);
  if (type == DataType::INT16) return 8;
  if (node.input(0).shape[3] != node.input(1).shape[3]) return 6;
  if (type == kHybrid && node.input(1).type == DataType::INT8)
    return has_scale_for_each_channel(node) ? 5 : 2;
  return type == DataType::INT4 ? version_by_type<7>(node) : version_by_type<3>(node);
}

// Version 5 asks for int16 weights, so 16x8 never gets it.
int32_t depthwise_version(const Node& node) {
  const DataType type = oracle::type_of(node);
  if (type == kHybrid) return has_scale_for_each_channel(node) ? 6 : 4;
  if (node.input(0).type == DataType::INT8) return type == DataType::INT4 ? 7 : 3;
  const auto options = node.options_or_defaults<schema::DepthwiseConv2DOptionsT>();
  return options.dilation_w_factor != 1 || options.dilation_h_factor != 1 ? 2 : 1;
}

// Version 5 asks for an int16 first input, but that is the shape.
int32_t transpose_conv_version(const Node& node) {
  const auto options = node.options_or_defaults<schema::TransposeConvOptionsT>();
  if (options.fused_activation_function != Activation::NONE) return 4;
  if (node.has_input(3)) return 3;
  return node.input(1).type == DataType::INT8 ? 2 : 1;
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      with_any_weights<draw_conv, lay_out_conv, describe_conv>(OpCode::CONV_2D, conv_version),
      with_any_weights<draw_depthwise, lay_out_depthwise, describe_depthwise>(
          OpCode::DEPTHWISE_CONV_2D, depthwise_version),
      with_any_weights<draw_transpose_conv, lay_out_transpose_conv, describe_transpose_conv>(
          OpCode::TRANSPOSE_CONV, transpose_conv_version),
      {OpCode::Convolution2DTransposeBias, draw_transpose_bias, lay_out_transpose_bias,
       describe_transpose_bias, first_version},
  };
}

}  // namespace litecheck::cases::conv_ops
