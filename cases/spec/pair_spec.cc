#include "cases/spec/pair_spec.h"

#include "cases/spec/shape_spec.h"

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

// What the smaller operand is: one value, the last axes, the first axes, or any other part of the
// output's. With `both`, neither has them all.
enum class StretchPattern : uint8_t { kNone, kScalar, kRow, kColumn, kOther, kBoth };
constexpr std::array<std::string_view, 6> kPatternLabels{"none",   "scalar", "row",
                                                         "column", "other",  "both"};
constexpr Parameter kBroadcastPattern =
    in_family("broadcast", choice_parameter("broadcast_pattern", kPatternLabels, Use::kDerived));
// The axes that are left once neighbours that broadcast alike are taken as one.
constexpr Parameter kMergedRank =
    in_family("broadcast", count_parameter("merged_rank", Use::kDerived));

// The larger scale over the smaller.
constexpr Parameter kScaleRatio = real_parameter("scale_ratio", Use::kDerived);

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
  if (!operand.is_quantized()) return;
  spec.set(knobs.quantization.scale, operand.scale());
  if (spec.type() != DataType::INT16) spec.set(knobs.quantization.zero_point, operand.zero_point());
}

void describe_pattern(const Shape& left, const Shape& right, const Shape& output, Spec& spec) {
  // Last axis first; each is a label of `kStretchLabels`.
  std::vector<int32_t> runs;
  for (size_t i = 0; i < output.size(); ++i) {
    const int32_t extent = extent_from_end(output, i);
    const int32_t stretch = extent_from_end(left, i) != extent    ? kLeft.stretch
                            : extent_from_end(right, i) != extent ? kRight.stretch
                                                                  : 0;
    if (extent != 1 && (runs.empty() || runs.back() != stretch)) runs.push_back(stretch);
  }
  const bool is_left = std::ranges::contains(runs, kLeft.stretch);
  const bool is_right = std::ranges::contains(runs, kRight.stretch);
  using enum StretchPattern;
  spec.set(kBroadcastPattern, is_left == is_right ? (is_left ? kBoth : kNone)
                              : runs.size() == 1  ? kScalar
                              : runs.size() == 2  ? (runs[0] == 0 ? kRow : kColumn)
                                                  : kOther);
  spec.set(kMergedRank, std::max<size_t>(runs.size(), 1));
}

// Libraries have a loop of their own for each of these but the first.
enum class Broadcast : uint8_t { kAnyAxes, kScalar, kVector, kColumn, kInnerAxes, kNoTwoAlike };

void draw_broadcast(Choices& choices, Spec& spec) {
  using enum Broadcast;
  const int32_t rank = spec.whole(kRank);
  const Knobs& smaller = choices.percent(45) ? kLeft : kRight;
  const Broadcast kind = rank > 4 && choices.percent(35)
                             ? kNoTwoAlike
                             : choices.pick({kAnyAxes, kAnyAxes, kScalar, kScalar, kVector, kColumn,
                                             kInnerAxes, kNoTwoAlike});
  int32_t stretch = 0;
  for (int32_t axis = 0; axis < rank; ++axis) {
    if (kind == kAnyAxes) {
      stretch = choices.pick({0, 0, 1, 2});
    } else if (kind == kNoTwoAlike) {
      stretch = (stretch + choices.between(1, 2)) % 3;
    } else {
      const bool is_stretched = kind == kScalar || (kind == kColumn) == (axis == 0);
      const bool is_batch = kind == kInnerAxes && rank > 2 && axis == rank - 1;
      stretch = is_stretched && !is_batch ? smaller.stretch : 0;
    }
    spec.set(kStretches[static_cast<size_t>(axis)], stretch);
  }
  if (kind == kNoTwoAlike || !choices.percent(55)) return;
  const int32_t most = kind == kVector ? std::max(rank - 1, 0) : rank;
  spec.set(smaller.missing_axes, choices.percent(40) ? most : choices.between(0, most));
}

}  // namespace

void draw_pair(Choices& choices, Spec& spec) {
  if (choices.option(45, 85)) draw_broadcast(choices, spec);
  if (choices.percent(25))
    spec.set(choices.percent(25) ? kLeft.is_constant : kRight.is_constant, true);
  draw_quantization(choices, kLeft.quantization, spec);
  draw_quantization(choices, kRight.quantization, spec);
  if (!spec.is_quantized()) return;
  const double left_scale = spec.get(kLeft.quantization.scale);
  spec.set(kRight.quantization.scale,
           paired_scale(left_scale, spec.get(kRight.quantization.scale)));
  if (!choices.option(25, 10)) return;
  spec.set(kRight.quantization.scale, left_scale);
  if (choices.percent(60))
    spec.set(kRight.quantization.zero_point, spec.get(kLeft.quantization.zero_point));
}

const QuantizationKnobs& quantization_knobs(Side side) { return knobs_of(side).quantization; }

void draw_lone_constant(Choices& choices, Side side, Spec& spec) {
  const Knobs& constant = knobs_of(side);
  const Knobs& other = side == Side::kLeft ? kRight : kLeft;
  spec.set(constant.is_constant, true);
  spec.set(other.is_constant, false);
  if (choices.percent(25)) return;
  for (const Parameter& axis : kStretches) spec.set(axis, constant.stretch);
  const bool has_more_axes = choices.percent(35);
  const int32_t missing = choices.between(0, spec.whole(kRank));
  spec.set(other.missing_axes, has_more_axes ? std::max(missing, 1) : 0);
  spec.set(constant.missing_axes, has_more_axes ? 0 : choices.pick({spec.whole(kRank), missing}));
}

void draw_output_of_sum(Choices& choices, Spec& spec) {
  const bool are_alike = spec.get(kLeft.quantization.scale) == spec.get(kRight.quantization.scale);
  draw_output_like(choices, are_alike ? 30 : 3, kLeft.quantization, spec);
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
  describe_pattern(left, right, output, spec);
  if (!node.input(0).is_quantized()) return;
  const double ratio = spec.get(kLeft.quantization.scale) / spec.get(kRight.quantization.scale);
  spec.set(kScaleRatio, std::max(ratio, 1 / ratio));
}

}  // namespace litecheck::cases
