#include <algorithm>

#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

// The ops that take each element from one of two operands, as a condition says.
namespace litecheck::cases::select_ops {
namespace {

// SELECT's condition has the operands' shape, no axes, or their first axis alone.
constexpr std::array<std::string_view, 3> kConditionLabels{"each_element", "scalar", "each_row"};
constexpr Parameter kCondition = choice_parameter("condition", kConditionLabels);

// In SELECT_V2 all three operands broadcast.
struct OperandKnobs {
  // Where it has an extent of 1.
  ForEachAxis is_stretched;
  // How many of the output's leading axes it lacks.
  Parameter missing_axes;
  Parameter is_constant;
  Parameter is_broadcast;
};
constexpr OperandKnobs operand_knobs(std::string_view stretched, std::string_view missing,
                                     std::string_view constant, std::string_view broadcast) {
  return {for_each_axis(flag_parameter(stretched)), count_parameter(missing, Use::kHiddenKnob, 0),
          flag_parameter(constant),
          in_family("broadcast", flag_parameter(broadcast, Use::kSummary))};
}
constexpr std::array kOperands{
    operand_knobs("condition_stretched", "condition_missing_axes", "condition_constant",
                  "condition_broadcast"),
    operand_knobs("left_stretched", "left_missing_axes", "left_constant", "left_broadcast"),
    operand_knobs("right_stretched", "right_missing_axes", "right_constant", "right_broadcast")};
constexpr Parameter kBroadcast = flag_parameter("broadcast", Use::kSummary);

void draw_operands(Choices& choices, Spec& spec) {
  draw_data_input(choices, 0, 900, spec);
  // Mostly a constant mask, or a constant that stands in for what is masked.
  if (choices.percent(35)) spec.set(kOperands[choices.below(3)].is_constant, true);
}

void draw_select(Choices& choices, Spec& spec) {
  draw_operands(choices, spec);
  spec.set(kCondition, choices.pick({0, 0, 1, 2, 2}));
}

void draw_select_v2(Choices& choices, Spec& spec) {
  draw_operands(choices, spec);
  if (!choices.option(65, 90)) return;
  for (const OperandKnobs& knobs : kOperands) {
    const uint32_t chance = choices.pick({0U, 0U, 40U, 40U, 100U});
    for (size_t axis = 0; axis < rank_of(spec); ++axis)
      spec.set(knobs.is_stretched[axis], choices.percent(chance));
    if (chance > 0 && choices.percent(50))
      spec.set(knobs.missing_axes, choices.between(0, spec.whole(kRank)));
  }
}

Layout lay_out_operands(const Spec& spec, const std::array<Shape, 3>& shapes) {
  Layout layout{{.code = spec.op()}};
  layout.add_input(Content::kActivation, {.type = DataType::BOOL, .shape = shapes[0]});
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, shapes[1]));
  layout.add_input(Content::kActivation, make_tensor(spec, kInput, shapes[2]));
  for (size_t i = 0; i < kOperands.size(); ++i)
    layout.inputs[i].is_constant = spec.flag(kOperands[i].is_constant);
  layout.outputs.push_back(make_tensor(spec, kInput));
  return layout;
}

Layout lay_out_select(const Spec& spec) {
  const Shape shape = shape_of(spec);
  Shape condition = shape;
  if (spec.flag(kCondition))
    condition.resize(std::min(shape.size(), static_cast<size_t>(spec.whole(kCondition) - 1)));
  return lay_out_operands(spec, {condition, shape, shape});
}

Shape broadcast_from(const Spec& spec, const OperandKnobs& knobs) {
  const Shape output = shape_of(spec);
  Shape shape;
  for (auto axis = static_cast<size_t>(spec.whole(knobs.missing_axes)); axis < output.size();
       ++axis)
    shape.push_back(spec.flag(knobs.is_stretched[output.size() - 1 - axis]) ? 1 : output[axis]);
  return shape;
}

Layout lay_out_select_v2(const Spec& spec) {
  return lay_out_operands(spec,
                          {broadcast_from(spec, kOperands[0]), broadcast_from(spec, kOperands[1]),
                           broadcast_from(spec, kOperands[2])});
}

void describe_operands(const Node& node, Spec& spec) {
  describe_shape(node.output().shape, spec);
  describe_quantization(node.input(1), kInput, spec);
  for (size_t i = 0; i < kOperands.size(); ++i)
    spec.set(kOperands[i].is_constant, node.input(i).is_constant);
}

void describe_select(const Node& node, Spec& spec) {
  describe_operands(node, spec);
  const Shape& condition = node.input(0).shape;
  spec.set(kCondition, condition == node.output().shape ? 0 : 1 + condition.size());
}

void describe_select_v2(const Node& node, Spec& spec) {
  describe_operands(node, spec);
  const Shape& output = node.output().shape;
  bool broadcasts = false;
  for (size_t i = 0; i < kOperands.size(); ++i) {
    const OperandKnobs& knobs = kOperands[i];
    const Shape& shape = node.input(i).shape;
    for (size_t axis = 0; axis < knobs.is_stretched.size(); ++axis) {
      spec.set(knobs.is_stretched[axis], axis < shape.size() && extent_from_end(shape, axis) !=
                                                                    extent_from_end(output, axis));
    }
    spec.set(knobs.missing_axes, output.size() - shape.size());
    spec.set(knobs.is_broadcast, element_count(shape) != element_count(output));
    broadcasts |= shape != output;
  }
  spec.set(kBroadcast, broadcasts);
}

// The converter looks for int8 in the condition, and so never finds it.
int32_t select_version(const Node& node) { return node.input(1).rank() == 5 ? 3 : 1; }

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::SELECT, draw_select, lay_out_select, describe_select, select_version},
      {OpCode::SELECT_V2, draw_select_v2, lay_out_select_v2, describe_select_v2, first_version}};
}

}  // namespace litecheck::cases::select_ops
