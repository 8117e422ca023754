#include "cases/quantization_spec.h"
#include "cases/shape_spec.h"

namespace litecheck::cases {
namespace {

// For each axis, counted from the last: which operand has an extent of 1 there.
enum Stretch : uint8_t { kNeither, kLeftOnly, kRightOnly };
constexpr std::array<std::string_view, 3> kStretchLabels{"neither", "left", "right"};
constexpr Parameter stretch(std::string_view name) {
  return choice_parameter(name, kStretchLabels, Use::kHiddenKnob);
}
constexpr std::array kStretches{stretch("stretch_0"), stretch("stretch_1"), stretch("stretch_2"),
                                stretch("stretch_3"), stretch("stretch_4"), stretch("stretch_5")};

struct Side {
  Stretch stretch;
  QuantizationKnobs quantization;
  // How many of the output's leading axes the operand lacks.
  Parameter missing_axes;
  Parameter is_constant;
  Parameter is_broadcast;
};
constexpr Side kLeft{kLeftOnly,
                     {real_parameter("left_scale"), zero_point_parameter("left_zero_point")},
                     count_parameter("left_missing_axes", Use::kHiddenKnob, 0),
                     flag_parameter("left_constant"),
                     in_family("broadcast", flag_parameter("left_broadcast", Use::kSummary))};
constexpr Side kRight{kRightOnly,
                      {real_parameter("right_scale"), zero_point_parameter("right_zero_point")},
                      count_parameter("right_missing_axes", Use::kHiddenKnob, 0),
                      flag_parameter("right_constant"),
                      in_family("broadcast", flag_parameter("right_broadcast", Use::kSummary))};
constexpr Parameter kBroadcast = flag_parameter("broadcast", Use::kSummary);
constexpr Parameter kRanksDiffer =
    in_family("broadcast", flag_parameter("ranks_differ", Use::kSummary));

void draw_div(Choices& choices, Spec& spec) {
  draw_shape(choices, 0, 900, spec);
  const int32_t rank = spec.whole(kRank);
  if (choices.percent(50)) {
    for (int32_t axis = 0; axis < rank; ++axis) {
      spec.set(kStretches[static_cast<size_t>(axis)], choices.pick({0, 0, 1, 2}));
    }
    if (choices.percent(50)) {
      const Side& shorter = choices.percent(35) ? kLeft : kRight;
      spec.set(shorter.missing_axes, choices.between(0, rank));
    }
  }
  if (choices.percent(25))
    spec.set(choices.percent(25) ? kLeft.is_constant : kRight.is_constant, true);
  draw_activation(choices, spec);
  draw_quantization(choices, kLeft.quantization, spec);
  draw_quantization(choices, kRight.quantization, spec);
  draw_output_quantization(choices, spec);
}

Tensor make_operand(const Spec& spec, const Side& side) {
  Shape shape = shape_of(spec);
  for (size_t i = 0; i < shape.size(); ++i) {
    if (spec.whole(kStretches[i]) == side.stretch) shape[shape.size() - 1 - i] = 1;
  }
  shape.erase(shape.begin(), shape.begin() + std::min<ptrdiff_t>(spec.whole(side.missing_axes),
                                                                 std::ssize(shape)));
  Tensor operand = make_tensor(spec, side.quantization, std::move(shape));
  operand.is_constant = spec.flag(side.is_constant);
  return operand;
}

Layout lay_out_div(const Spec& spec) {
  Layout layout{make_operator(spec, {})};
  layout.op.options.Set(schema::DivOptionsT{.activation = activation_of(spec)});
  layout.add_input(Role::kActivation, make_operand(spec, kLeft));
  layout.add_input(Role::kDivisor, make_operand(spec, kRight));
  Tensor& left = layout.inputs[0];
  const Tensor& right = layout.inputs[1];
  if (right.is_constant) left.is_constant = false;  // A converter would fold the op away.
  if (left.shape != right.shape && spec.whole(kRank) > 4) layout.op.version = 2;
  add_rescaled_output(spec, double{left.scale()} / right.scale(), activation_of(spec), layout);
  return layout;
}

void describe_side(const Tensor& operand, const Side& side, const Tensor& output, Spec& spec) {
  for (size_t i = 0; i < operand.shape.size(); ++i) {
    if (extent_from_end(operand.shape, i) != extent_from_end(output.shape, i)) {
      spec.set(kStretches[i], side.stretch);
    }
  }
  spec.set(side.missing_axes, output.rank() - operand.rank());
  spec.set(side.is_broadcast, operand.count() != output.count());
  spec.set(side.is_constant, operand.is_constant);
  describe_quantization(operand, side.quantization, spec);
}

void describe_div(const Node& node, Spec& spec) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  const auto* options = node.options<schema::DivOptionsT>();
  spec.set(kActivation, options == nullptr ? Activation::NONE : options->activation);
  spec.set(kBroadcast, left.shape != right.shape);
  spec.set(kRanksDiffer, left.rank() != right.rank());
  describe_shape(node.output().shape, spec);
  for (const Parameter& axis : kStretches) spec.set(axis, kNeither);
  describe_side(left, kLeft, node.output(), spec);
  describe_side(right, kRight, node.output(), spec);
  describe_output_quantization(node.output(), double{left.scale()} / right.scale(), spec);
}

}  // namespace

OpCases div_cases() { return {OpCode::DIV, kAllTypes, draw_div, lay_out_div, describe_div}; }

}  // namespace litecheck::cases
