#include "cases/spec/index_spec.h"

// The shape's parameters are the input's.
namespace litecheck::cases::reverse_ops {
namespace {

constexpr ForEachAxis kReverses = for_each_axis(flag_parameter("reverses"));
constexpr Parameter kDescending = flag_parameter("descending_axes");
constexpr Parameter kNamedAxes = count_parameter("named_axes", Use::kSummary, 0);
constexpr Parameter kNeighbouringAxes = flag_parameter("neighbouring_axes", Use::kDerived);

void draw_reverse(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 1200, spec);
  // Both runtimes take only axes that are neighbours.
  const int32_t first = choices.between(0, spec.whole(kRank) - 1);
  const int32_t last =
      choices.option(35, 70) ? choices.between(first, spec.whole(kRank) - 1) : first;
  const bool takes_any = choices.option(10, 0);
  for (int32_t i = 0; i < spec.whole(kRank); ++i) {
    spec.set(kReverses[static_cast<size_t>(i)],
             takes_any ? choices.percent(60) : i >= first && i <= last);
  }
  spec.set(kNegativeAxis, choices.percent(35));
  spec.set(kDescending, choices.percent(35));
}

Layout lay_out_reverse(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  const int32_t rank = layout.inputs[0].rank();
  Shape axes;
  for (int32_t axis = 0; axis < rank; ++axis) {
    if (spec.flag(kReverses[static_cast<size_t>(rank - 1 - axis)]))
      axes.push_back(spec.flag(kNegativeAxis) ? axis - rank : axis);
  }
  if (spec.flag(kDescending)) std::ranges::reverse(axes);
  add_index_vector(spec, layout, axes);
  return layout;
}

void describe_reverse(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  std::vector<int64_t> axes = to_integers(node.input(1));
  spec.set(kNegativeAxis, !axes.empty() && std::ranges::min(axes) < 0);
  for (int64_t& axis : axes) axis += axis < 0 ? node.input(0).rank() : 0;
  describe_by_axis(node, kReverses, spec, [&](size_t axis) {
    return std::ranges::contains(axes, static_cast<int64_t>(axis));
  });
  spec.set(kDescending, !std::ranges::is_sorted(axes));
  spec.set(kNamedAxes, axes.size());
  spec.set(kNeighbouringAxes,
           axes.empty() || std::ranges::max(axes) - std::ranges::min(axes) < std::ssize(axes));
}

int32_t reverse_version(const Node& node) {
  return node.input(0).type == DataType::BOOL ? 2 : version_by_type<3>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {{OpCode::REVERSE_V2, draw_reverse, lay_out_reverse, describe_reverse, reverse_version}};
}

}  // namespace litecheck::cases::reverse_ops
