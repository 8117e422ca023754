#include <algorithm>

#include "cases/spec/index_spec.h"

// The shape's parameters are the input's.
namespace litecheck::cases::squeeze_ops {
namespace {

// How `squeeze_dims` names an axis, which then has an extent of 1.
enum class Naming : uint8_t { kNotNamed, kFromFront, kFromEnd };
constexpr std::array<std::string_view, 3> kNamingLabels{"none", "from_front", "from_end"};
constexpr ForEachAxis kNamings = for_each_axis(choice_parameter("naming", kNamingLabels));
// Whether the list ends with its first axis again, and if so whether with the other sign.
enum class Repeat : uint8_t { kNone, kSame, kOtherSign };
constexpr std::array<std::string_view, 3> kRepeatLabels{"none", "same", "other_sign"};
constexpr Parameter kRepeatedAxis = choice_parameter("repeated_axis", kRepeatLabels);
constexpr Parameter kDescending = flag_parameter("descending_axes");
// With no axis to name, the options table may be left out.
constexpr Parameter kNoOptions = flag_parameter("no_options");

constexpr Parameter kNamedAxes = count_parameter("named_axes", Use::kSummary, 0);
constexpr Parameter kAnyNegative = flag_parameter("negative_axis", Use::kSummary);
constexpr Parameter kKeepsUnitAxis = flag_parameter("keeps_unit_axis", Use::kDerived);
constexpr Parameter kOutputRank = count_parameter("output_rank", Use::kDerived, 0);

void draw_squeeze(Choices& choices, Spec& spec) {
  draw_shape(choices, 0, 900, spec);
  draw_quantization(choices, kInput, spec);
  const bool names_axes = choices.option(70, 85);
  // A huge case keeps its size.
  const bool may_shrink = choices.theme() != Theme::kHuge;
  for (size_t axis = 0; axis < static_cast<size_t>(spec.whole(kRank)); ++axis) {
    if (may_shrink && choices.percent(axis == 0 ? 25 : 45)) spec.set(kExtents[axis], 1);
    // One that is left unnamed shows a kernel that drops them all.
    if (names_axes && spec.whole(kExtents[axis]) == 1 && choices.percent(70))
      spec.set(kNamings[axis], choices.pick({Naming::kFromFront, Naming::kFromEnd}));
  }
  if (choices.option(20, 50))
    spec.set(kRepeatedAxis, choices.pick({Repeat::kSame, Repeat::kOtherSign}));
  spec.set(kDescending, choices.option(30, 50));
  spec.set(kNoOptions, choices.percent(25));
}

Layout lay_out_squeeze(const Spec& spec) {
  Shape shape = shape_of(spec);
  const auto rank = static_cast<int32_t>(shape.size());
  std::vector<int32_t> named;
  for (int32_t axis = 0; axis < rank; ++axis) {
    const auto naming =
        static_cast<Naming>(spec.whole(kNamings[static_cast<size_t>(rank - 1 - axis)]));
    if (naming == Naming::kNotNamed) continue;
    shape[static_cast<size_t>(axis)] = 1;
    named.push_back(naming == Naming::kFromEnd ? axis - rank : axis);
  }
  if (spec.flag(kDescending)) std::ranges::reverse(named);
  const auto repeat = static_cast<Repeat>(spec.whole(kRepeatedAxis));
  if (!named.empty() && repeat != Repeat::kNone) {
    const int32_t first = named.front();
    named.push_back(repeat == Repeat::kSame ? first : first + (first < 0 ? rank : -rank));
  }
  Layout layout = lay_out_mover(spec, std::move(shape));
  if (!named.empty() || !spec.flag(kNoOptions))
    layout.op.options.Set(schema::SqueezeOptionsT{.squeeze_dims = std::move(named)});
  return layout;
}

void describe_squeeze(const Node& node, Spec& spec) {
  const Tensor& input = node.input(0);
  describe_shape(input.shape, spec);
  describe_quantization(input, kInput, spec);
  const auto named = node.options_or_defaults<schema::SqueezeOptionsT>().squeeze_dims;
  for (const Parameter& knob : kNamings) spec.set(knob, Naming::kNotNamed);
  spec.set(kRepeatedAxis, Repeat::kNone);
  // Each axis once, counted from the last.
  std::vector<size_t> axes;
  for (const int32_t stored : named) {
    const auto axis = static_cast<size_t>((stored < 0 ? 0 : input.rank()) - 1 - stored);
    if (std::ranges::contains(axes, axis)) {
      spec.set(kRepeatedAxis,
               std::ranges::count(named, stored) > 1 ? Repeat::kSame : Repeat::kOtherSign);
      continue;
    }
    axes.push_back(axis);
    if (axis < kNamings.size())
      spec.set(kNamings[axis], stored < 0 ? Naming::kFromEnd : Naming::kFromFront);
  }
  spec.set(kDescending, !std::ranges::is_sorted(axes, std::greater{}));
  spec.set(kNoOptions, node.options<schema::SqueezeOptionsT>() == nullptr);
  spec.set(kNamedAxes, axes.size());
  spec.set(kAnyNegative, std::ranges::any_of(named, [](int32_t stored) { return stored < 0; }));
  spec.set(kKeepsUnitAxis, std::ranges::contains(node.output().shape, 1));
  spec.set(kOutputRank, node.output().rank());
}

constexpr Parameter kAxisIsVector = flag_parameter("axis_is_vector");

void draw_expand_dims(Choices& choices, Spec& spec) {
  draw_shape_with_new_axis(choices, 900, spec);
  spec.set(kAxisIsVector, choices.percent(20));
  draw_index_width(choices, spec);
}

Layout lay_out_expand_dims(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  add_indices(layout, spec.flag(kAxisIsVector) ? Shape{1} : Shape{},
              {static_cast<double>(new_axis_of(spec).stored)}, index_type_of(spec));
  return layout;
}

void describe_expand_dims(const Node& node, Spec& spec) {
  describe_new_axis(node.input(0).shape, node.output().shape,
                    static_cast<int32_t>(to_integers(node.input(1))[0]), spec);
  describe_quantization(node.input(0), kInput, spec);
  spec.set(kAxisIsVector, node.input(1).rank() > 0);
  describe_index_width(node.input(1), spec);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::SQUEEZE, draw_squeeze, lay_out_squeeze, describe_squeeze, first_version},
      {OpCode::EXPAND_DIMS, draw_expand_dims, lay_out_expand_dims, describe_expand_dims,
       first_version},
  };
}

}  // namespace litecheck::cases::squeeze_ops
