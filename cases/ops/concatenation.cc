#include "cases/spec/index_spec.h"

namespace litecheck::cases::concatenation_ops {
namespace {

constexpr Parameter kInputs = count_parameter("inputs");
constexpr Parameter kExtentsDiffer = flag_parameter("extents_differ", Use::kSummary);
constexpr Parameter kLastIsConstant = flag_parameter("last_is_constant");
constexpr QuantizationKnobs kOutput{real_parameter("output_scale"),
                                    zero_point_parameter("output_zero_point")};

// Input i takes slot i % 4. Its quantization is given against the output's; only uint8 may differ.
struct Slot {
  Parameter extent;
  Parameter scale_ratio;
  Parameter zero_point_offset;
};
constexpr Slot slot(std::string_view extent, std::string_view ratio, std::string_view offset) {
  return {or_zero(count_parameter(extent, Use::kHiddenKnob)),
          real_parameter(ratio, Use::kHiddenKnob), zero_point_parameter(offset, Use::kHiddenKnob)};
}
constexpr std::array kSlots{
    slot("joined_0", "ratio_0", "offset_0"), slot("joined_1", "ratio_1", "offset_1"),
    slot("joined_2", "ratio_2", "offset_2"), slot("joined_3", "ratio_3", "offset_3")};

void draw_concatenation(Choices& choices, Spec& spec) {
  const int32_t inputs = draw_part_count(choices);
  spec.set(kInputs, inputs);
  draw_shape(choices, 1, 1000 / inputs, spec);
  draw_axis(choices, spec);
  spec.set(kLastIsConstant, choices.percent(10));
  draw_quantization(choices, kOutput, spec);
  const int32_t longest = spec.whole(kExtents[static_cast<size_t>(spec.whole(kAxesAfter))]);
  const bool rescales = spec.type() == DataType::UINT8 && choices.percent(60);
  for (const Slot& slot : kSlots) {
    spec.set(slot.extent, choices.percent(50) ? choices.between(1, longest + 1) : longest);
    if (!rescales) continue;
    if (choices.percent(70)) {
      const double any =
          choices.percent(10) ? choices.magnitude(-10, 10) : choices.magnitude(-3, 1);
      spec.set(slot.scale_ratio, choices.pick({0.5, 0.25, any, any, any}));
    }
    if (choices.percent(60)) {
      spec.set(slot.zero_point_offset, choices.between(0, 255) - spec.whole(kOutput.zero_point));
    }
  }
}

Layout lay_out_concatenation(const Spec& spec) {
  Shape shape = shape_of(spec);
  if (shape.empty()) shape = {1};
  const WorkingAxis axis = axis_of(spec, shape);
  Layout layout{{.code = spec.op()}};
  layout.op.options.Set(schema::ConcatenationOptionsT{.axis = axis.stored});
  layout.outputs.push_back(make_tensor(spec, kOutput));
  const auto inputs = static_cast<size_t>(spec.whole(kInputs));
  for (size_t i = 0; i < inputs; ++i) {
    const Slot& slot = kSlots[i % kSlots.size()];
    shape[axis.index] = spec.whole(slot.extent);
    Tensor input = make_tensor(spec, kOutput, shape);
    if (input.type == DataType::UINT8) {
      input.quantization = Quantization::per_tensor(
          static_cast<float>(input.scale() * spec.get(slot.scale_ratio)),
          std::clamp<int64_t>(input.zero_point() + spec.whole(slot.zero_point_offset), 0, 255));
    }
    input.is_constant = i > 0 && i + 1 == inputs && spec.flag(kLastIsConstant);
    layout.add_input(Content::kActivation, std::move(input));
  }
  return layout;
}

void describe_concatenation(const Node& node, Spec& spec) {
  const auto options = node.options_or_defaults<schema::ConcatenationOptionsT>();
  const Tensor& output = node.output();
  spec.set(kInputs, node.input_count());
  spec.set(kLastIsConstant, node.input(node.input_count() - 1).is_constant);
  describe_shape(output.shape, spec);
  const size_t axis = describe_axis(output.shape, options.axis, spec);
  // The slots give this extent instead.
  const size_t axes_after = output.shape.size() - 1 - axis;
  if (axes_after < kExtents.size()) spec.set(kExtents[axes_after], 1);
  describe_quantization(output, kOutput, spec);

  bool rescales = false;
  bool extents_differ = false;
  for (size_t i = 0; i < node.input_count(); ++i) {
    const Tensor& input = node.input(i);
    rescales |= input.scale() != output.scale() || input.zero_point() != output.zero_point();
    extents_differ |= input.shape != node.input(0).shape;
  }
  spec.set(kExtentsDiffer, extents_differ);
  for (size_t i = 0; i < kSlots.size(); ++i) {
    const bool is_used = i < node.input_count();
    const Tensor& input = is_used ? node.input(i) : output;
    spec.set(kSlots[i].extent, is_used ? input.shape[axis] : 1);
    if (output.type != DataType::UINT8) continue;
    spec.set(kSlots[i].scale_ratio, double{input.scale()} / output.scale());
    spec.set(kSlots[i].zero_point_offset, input.zero_point() - output.zero_point());
  }
  if (output.type == DataType::UINT8) spec.set(kRescales, rescales);
}

// The shape's parameters are those of one input.
void draw_pack(Choices& choices, Spec& spec) {
  spec.set(kInputs, draw_part_count(choices));
  draw_shape_with_new_axis(choices, 1000 / spec.whole(kInputs), spec);
  spec.set(kLastIsConstant, choices.percent(20));
}

Layout lay_out_pack(const Spec& spec) {
  const int32_t inputs = spec.whole(kInputs);
  Layout layout = lay_out_mover(spec, shape_of(spec));
  layout.op.options.Set(
      schema::PackOptionsT{.values_count = inputs, .axis = new_axis_of(spec).stored});
  for (int32_t i = 1; i < inputs; ++i) layout.add_input(Content::kActivation, layout.inputs[0]);
  layout.inputs.back().is_constant = inputs > 1 && spec.flag(kLastIsConstant);
  return layout;
}

void describe_pack(const Node& node, Spec& spec) {
  spec.set(kInputs, node.input_count());
  spec.set(kLastIsConstant, node.input(node.input_count() - 1).is_constant);
  describe_new_axis(node.input(0).shape, node.output().shape,
                    node.options_or_defaults<schema::PackOptionsT>().axis, spec);
  describe_quantization(node.output(), kInput, spec);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::CONCATENATION, draw_concatenation, lay_out_concatenation, describe_concatenation,
       version_by_type<2, 3>},
      {OpCode::PACK, draw_pack, lay_out_pack, describe_pack, version_by_type<2, 3>},
  };
}

}  // namespace litecheck::cases::concatenation_ops
