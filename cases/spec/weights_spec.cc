#include "cases/spec/weights_spec.h"

namespace litecheck::cases {
namespace {

// Left out, the bias is missing from the list of inputs; "absent" is the marker -1 in its place.
constexpr std::array<std::string_view, 3> kBiasLabels{"present", "left_out", "absent"};
constexpr Parameter kBias = choice_parameter("bias", kBiasLabels);
// Of shape [1,N].
constexpr Parameter kBiasIsRow = flag_parameter("bias_is_row");
// An input of the graph has no data yet when Prepare would pack it or add it up.
constexpr Parameter kFilterIsInput =
    in_family(kWeightsAreInputs.name, flag_parameter("filter_is_input"));
constexpr Parameter kBiasIsInput =
    in_family(kWeightsAreInputs.name, flag_parameter("bias_is_input"));

bool has_int8_weights(const Spec& spec) {
  return spec.type() == DataType::INT8 || spec.type() == DataType::INT16;
}
bool may_have_narrow_bias(const WeightedOp& op, const Spec& spec) {
  return spec.type() == DataType::INT16 && op.may_have_narrow_bias;
}
bool may_have_zero_point(const WeightedOp& op, const Spec& spec) {
  return spec.type() == DataType::UINT8 ||
         (spec.type() == DataType::INT8 && op.may_have_int8_zero_point);
}

const Tensor& operand(const Layout& layout, Content content) {
  return layout.inputs[static_cast<size_t>(std::ranges::find(layout.contents, content) -
                                           layout.contents.begin())];
}

}  // namespace

void draw_weighted(const WeightedOp& op, Choices& choices, Spec& spec) {
  if (op.may_lack_bias) spec.set(kBias, choices.option(10, 55) ? choices.between(1, 2) : 0);
  if (choices.percent(6)) {
    const uint32_t which = choices.below(3);
    spec.set(kFilterIsInput, which != 1);
    spec.set(kBiasIsInput, which != 0);
  }
  if (op.may_have_row_bias) spec.set(kBiasIsRow, choices.percent(3));
  if (op.has_activation) draw_activation(choices, spec);
  if (!spec.is_quantized()) return;
  draw_quantization(choices, kInput, spec);
  draw_output_quantization(choices, spec);
  const double filter_scale = choices.magnitude(-11, -6);
  spec.set(kFilterQuantization.scale,
           paired_scale(spec.get(kInput.scale), choices.percent(20) ? 0x1p-8 : filter_scale));
  if (may_have_narrow_bias(op, spec)) spec.set(kNarrowBias, choices.option(25, 40));
  if (has_int8_weights(spec)) {
    spec.set(kPerChannel, choices.option(50, 80));
    if (may_have_zero_point(op, spec) && !spec.flag(kPerChannel) && choices.option(20, 70)) {
      const int32_t any = choices.between(-128, 127);
      spec.set(kFilterQuantization.zero_point, choices.pick({any / 6, any / 6, any, -128}));
    }
  } else {
    const int32_t usual = choices.between(96, 160);
    spec.set(kFilterQuantization.zero_point, choices.pick({0, usual, usual, usual, 128, 255}));
  }
}

void add_weights(const Spec& spec, Shape shape, int32_t channel_axis, Layout& layout) {
  Tensor weights = make_tensor(spec, kFilterQuantization, std::move(shape));
  weights.is_constant = !spec.flag(kFilterIsInput);
  const auto channels = static_cast<size_t>(weights.shape[static_cast<size_t>(channel_axis)]);
  if (has_int8_weights(spec)) weights.type = DataType::INT8;
  if (spec.flag(kPerChannel) && channels > 1 && weights.count() > 0) {
    weights.quantization = {std::vector(channels, weights.scale()), std::vector<int64_t>(channels),
                            channel_axis};
  }
  layout.add_input(Content::kWeights, std::move(weights));
}

DataType bias_type_option(const Spec& spec) {
  if (spec.type() != DataType::INT16) return DataType::FLOAT32;
  return spec.flag(kNarrowBias) && spec.whole(kBias) == 0 ? DataType::INT32 : DataType::INT64;
}

void add_bias_and_output(const Spec& spec, int32_t channels, Layout& layout) {
  if (spec.whole(kBias) == 0) {
    const DataType integer =
        spec.type() == DataType::INT16 ? bias_type_option(spec) : DataType::INT32;
    layout.add_input(Content::kBias,
                     {.type = spec.is_quantized() ? integer : spec.type(),
                      .shape = spec.flag(kBiasIsRow) ? Shape{1, channels} : Shape{channels},
                      .is_constant = !spec.flag(kBiasIsInput)});
  }
  if (spec.whole(kBias) == 2) layout.add_operand(kAbsent);
  add_rescaled_output(spec,
                      double{operand(layout, Content::kActivation).scale()} *
                          operand(layout, Content::kWeights).scale(),
                      activation_of(spec), layout);
}

bool has_scale_for_each_channel(const Node& node) {
  return std::ssize(node.input(1).quantization.scales) == node.output().shape.back();
}

void describe_weighted(const WeightedOp& op, const Node& node, Spec& spec) {
  const Tensor* bias = node.optional_input(op.bias);
  if (op.may_lack_bias) spec.set(kBias, bias != nullptr ? 0 : node.input_count() > op.bias ? 2 : 1);
  if (op.may_have_row_bias) spec.set(kBiasIsRow, bias != nullptr && bias->rank() == 2);
  spec.set(kFilterIsInput, !node.input(1).is_constant);
  spec.set(kBiasIsInput, bias != nullptr && !bias->is_constant);
  spec.set(kWeightsAreInputs, spec.flag(kFilterIsInput) || spec.flag(kBiasIsInput));
  if (!spec.is_quantized()) return;
  const Tensor& weights = node.input(1);
  describe_quantization(node.input(op.input), kInput, spec);
  if (may_have_narrow_bias(op, spec))
    spec.set(kNarrowBias, bias != nullptr && bias->type == DataType::INT32);
  if (has_int8_weights(spec)) spec.set(kPerChannel, weights.quantization.scales.size() > 1);
  spec.set(kFilterQuantization.scale, std::ranges::max(weights.quantization.scales));
  if (may_have_zero_point(op, spec)) spec.set(kFilterQuantization.zero_point, weights.zero_point());
  describe_output_quantization(node.output(),
                               spec.get(kInput.scale) * spec.get(kFilterQuantization.scale), spec);
}

}  // namespace litecheck::cases
