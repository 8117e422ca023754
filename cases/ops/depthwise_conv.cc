#include <cmath>

#include "cases/quantization_spec.h"
#include "cases/window_spec.h"

namespace litecheck::cases {
namespace {

constexpr Parameter kDepthMultiplier = count_parameter("depth_multiplier");
constexpr Parameter kOutputChannels =
    in_family("channels", count_parameter("output_channels", Use::kDerived));
// Left out, the bias is missing from the list of inputs; "absent" is the marker -1 in its place.
constexpr std::array<std::string_view, 3> kBiasLabels{"present", "left_out", "absent"};
constexpr Parameter kBias = choice_parameter("bias", kBiasLabels);
constexpr Parameter kPerChannel = flag_parameter("per_channel");
constexpr QuantizationKnobs kFilter{real_parameter("filter_scale"),
                                    zero_point_parameter("filter_zero_point")};

bool has_int8_weights(DataType type) { return type == DataType::INT8 || type == DataType::INT16; }

void draw_depthwise(Choices& choices, Spec& spec) {
  draw_window(choices, {.has_dilation = true, .usual_filter = 4}, spec);
  if (choices.percent(35)) {
    const int32_t multiplier = choices.pick({2, 2, 3, 4, 4, 5, 8, 16, 20, 32});
    spec.set(kDepthMultiplier, multiplier);
    spec.set(kChannels, std::min(spec.whole(kChannels), std::max(40 / multiplier, 2)));
  }
  spec.set(kBias, choices.percent(15) ? choices.between(1, 2) : 0);
  draw_activation(choices, spec);
  if (!is_quantized(spec.type())) return;
  draw_quantization(choices, kInput, spec);
  draw_output_quantization(choices, spec);
  const double filter_scale = choices.magnitude(-11, -6);
  spec.set(kFilter.scale, choices.percent(20) ? 0x1p-8 : filter_scale);
  if (has_int8_weights(spec.type())) {
    spec.set(kPerChannel, choices.percent(70));
  } else {
    const int32_t usual = choices.between(96, 160);
    spec.set(kFilter.zero_point, choices.pick({0, usual, usual, usual, 128, 255}));
  }
}

Tensor make_filter(const Spec& spec, const WindowLayout& window, int32_t channels) {
  Tensor filter =
      make_tensor(spec, kFilter, {1, window.height.filter, window.width.filter, channels});
  filter.is_constant = true;
  if (!has_int8_weights(spec.type())) return filter;
  filter.type = DataType::INT8;
  if (spec.flag(kPerChannel) && channels > 1) {
    const auto count = static_cast<size_t>(channels);
    filter.quantization = {std::vector(count, filter.scale()), std::vector<int64_t>(count), 3};
  }
  return filter;
}

Layout lay_out_depthwise(const Spec& spec) {
  WindowLayout window = window_of(spec);
  Layout layout{make_operator(spec, {.int8 = 3, .int16 = 5})};
  if (window.height.dilation > 1 || window.width.dilation > 1) {
    layout.op.version = std::max(layout.op.version, 2);
  }
  layout.op.options.Set(schema::DepthwiseOptionsT{.padding = window.padding,
                                                  .stride_w = window.width.stride,
                                                  .stride_h = window.height.stride,
                                                  .depth_multiplier = spec.whole(kDepthMultiplier),
                                                  .activation = activation_of(spec),
                                                  .dilation_w = window.width.dilation,
                                                  .dilation_h = window.height.dilation});
  const int32_t channels = window.input[3] * spec.whole(kDepthMultiplier);
  layout.add_input(Role::kActivation, make_tensor(spec, kInput, window.input));
  layout.add_input(Role::kWeights, make_filter(spec, window, channels));
  if (spec.whole(kBias) == 0) {
    const DataType integer = spec.type() == DataType::INT16 ? DataType::INT64 : DataType::INT32;
    layout.add_input(Role::kBias, {.type = is_quantized(spec.type()) ? integer : spec.type(),
                                   .shape = {channels},
                                   .is_constant = true});
  }
  layout.ends_with_absent_input = spec.whole(kBias) == 2;
  add_rescaled_output(spec, double{layout.inputs[0].scale()} * layout.inputs[1].scale(),
                      activation_of(spec), layout);
  return layout;
}

void describe_depthwise(const Node& node, Spec& spec) {
  const auto& options = *node.options<schema::DepthwiseOptionsT>();
  const Shape& input = node.input(0).shape;
  const Tensor& filter = node.input(1);
  spec.set(kActivation, options.activation);
  spec.set(kBias, node.has_input(2) ? 0 : node.input_count() - 1);
  spec.set(kDepthMultiplier, filter.shape[3] / input[3]);
  describe_window(
      input,
      {{input[1], filter.shape[1], options.stride_h, options.dilation_h, options.padding},
       {input[2], filter.shape[2], options.stride_w, options.dilation_w, options.padding}},
      filter.shape[3], /*has_dilation=*/true, spec);
  spec.set(kOutputChannels, filter.shape[3]);
  if (!is_quantized(spec.type())) return;
  describe_quantization(node.input(0), kInput, spec);
  if (has_int8_weights(spec.type())) {
    spec.set(kPerChannel, filter.quantization.scales.size() > 1);
    spec.set(kFilter.scale, std::ranges::max(filter.quantization.scales));
  } else {
    describe_quantization(filter, kFilter, spec);
  }
  describe_output_quantization(node.output(), spec.get(kInput.scale) * spec.get(kFilter.scale),
                               spec);
}

}  // namespace

OpCases depthwise_conv_cases() {
  return {OpCode::DEPTHWISE_CONV_2D, kFloatAndQuantized, draw_depthwise, lay_out_depthwise,
          describe_depthwise};
}

}  // namespace litecheck::cases
