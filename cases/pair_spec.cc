#include "cases/pair_spec.h"

#include "cases/shape_spec.h"

namespace litecheck::cases {
namespace {

// Which operand has an extent of 1 on an axis.
constexpr std::array<std::string_view, 3> kStretchLabels{"neither", "left", "right"};
constexpr ForEachAxis kStretches = for_each_axis(choice_parameter("stretch", kStretchLabels));

struct Knobs {
  int32_t stretch;
  QuantizationKnobs quantization;
  // How many of the output's leading axes the operand lacks.
  Parameter missing_axes;
  Parameter is_constant;
  Parameter is_broadcast;
};
constexpr Knobs kLeft{1,
                      {real_parameter("left_scale"), zero_point_parameter("left_zero_point")},
                      count_parameter("left_missing_axes", Use::kHiddenKnob, 0),
                      flag_parameter("left_constant"),
                      in_family("broadcast", flag_parameter("left_broadcast", Use::kSummary))};
constexpr Knobs kRight{2,
                       {real_parameter("right_scale"), zero_point_parameter("right_zero_point")},
                       count_parameter("right_missing_axes", Use::kHiddenKnob, 0),
                       flag_parameter("right_constant"),
                       in_family("broadcast", flag_parameter("right_broadcast", Use::kSummary))};
constexpr Parameter kBroadcast = flag_parameter("broadcast", Use::kSummary);
constexpr Parameter kRanksDiffer =
    in_family("broadcast", flag_parameter("ranks_differ", Use::kSummary));

const Knobs& knobs_of(Side side) { return side == Side::kLeft ? kLeft : kRight; }

void describe_side(const Tensor& operand, const Shape& shape, const Knobs& knobs,
                   const Shape& output, Spec& spec) {
  for (size_t i = 0; i < std::min(shape.size(), kStretches.size()); ++i) {
    if (extent_from_end(shape, i) != extent_from_end(output, i))
      spec.set(kStretches[i], knobs.stretch);
  }
  spec.set(knobs.missing_axes, output.size() - shape.size());
  spec.set(knobs.is_broadcast, element_count(shape) != element_count(output));
  spec.set(knobs.is_constant, operand.is_constant);
  if (!is_quantized(operand.type)) return;
  spec.set(knobs.quantization.scale, operand.scale());
  if (spec.type() != DataType::INT16) spec.set(knobs.quantization.zero_point, operand.zero_point());
}

}  // namespace

void draw_pair(Choices& choices, Spec& spec) {
  const int32_t rank = spec.whole(kRank);
  if (choices.percent(50)) {
    for (size_t axis = 0; axis < static_cast<size_t>(rank); ++axis)
      spec.set(kStretches[axis], choices.pick({0, 0, 1, 2}));
    if (choices.percent(50)) {
      const Knobs& shorter = choices.percent(35) ? kLeft : kRight;
      spec.set(shorter.missing_axes, choices.between(0, rank));
    }
  }
  if (choices.percent(25))
    spec.set(choices.percent(25) ? kLeft.is_constant : kRight.is_constant, true);
  draw_quantization(choices, kLeft.quantization, spec);
  draw_quantization(choices, kRight.quantization, spec);
  if (choices.percent(15)) spec.set(kRight.quantization.scale, spec.get(kLeft.quantization.scale));
}

Tensor make_operand(const Spec& spec, Side side, Side quantized_as) {
  const Knobs& knobs = knobs_of(side);
  Shape shape = shape_of(spec);
  for (size_t i = 0; i < shape.size(); ++i) {
    if (spec.whole(kStretches[i]) == knobs.stretch) shape[shape.size() - 1 - i] = 1;
  }
  shape.erase(shape.begin(), shape.begin() + std::min<ptrdiff_t>(spec.whole(knobs.missing_axes),
                                                                 std::ssize(shape)));
  Tensor operand = make_tensor(spec, knobs_of(quantized_as).quantization, std::move(shape));
  // A converter would fold an op on two constants away.
  operand.is_constant =
      spec.flag(knobs.is_constant) && (side == Side::kRight || !spec.flag(kRight.is_constant));
  return operand;
}

void describe_pair(const Node& node, const Shape& left, const Shape& right, const Shape& output,
                   Spec& spec) {
  spec.set(kBroadcast, left != right);
  spec.set(kRanksDiffer, left.size() != right.size());
  describe_shape(output, spec);
  for (const Parameter& axis : kStretches) spec.set(axis, 0);
  describe_side(node.input(0), left, kLeft, output, spec);
  describe_side(node.input(1), right, kRight, output, spec);
}

}  // namespace litecheck::cases
