#include "cases/spec/quantization_spec.h"
#include "cases/spec/shape_spec.h"

// STRIDED_SLICE. The shape's parameters are the input's.
namespace litecheck::cases::slice_ops {
namespace {

// An index is masked unless it is given.
constexpr ForEachAxis kBegins = for_each_axis(zero_point_parameter("begin"));
constexpr ForEachAxis kEnds = for_each_axis(zero_point_parameter("end"));
constexpr ForEachAxis kStrides =
    for_each_axis({"stride", Parameter::Kind::kZeroPoint, Use::kKnob, 1, {}, "stride"});
constexpr ForEachAxis kGivesBegin = for_each_axis(flag_parameter("gives_begin"));
constexpr ForEachAxis kGivesEnd = for_each_axis(flag_parameter("gives_end"));
constexpr ForEachAxis kDrops = for_each_axis(flag_parameter("drops"));
constexpr Parameter kStride = count_parameter("stride", Use::kSummary);
constexpr Parameter kRunsBackward = flag_parameter("runs_backward", Use::kSummary);
constexpr Parameter kDropsAxis = flag_parameter("drops_axis", Use::kSummary);
constexpr Parameter kNegativeIndex = flag_parameter("negative_index", Use::kSummary);

void draw_strided_slice(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 2000, spec);
  for (size_t i = 0; i < rank_of(spec); ++i) {
    const int32_t extent = spec.whole(kExtents[i]);
    const int32_t stride = choices.pick({1, 1, 1, 1, 1, 1, 2, 3, -1, -2});
    const bool drops = stride > 0 && choices.percent(8);
    // First as a forward walk over [low, high), which may reach past the end.
    const int32_t low = choices.percent(50) ? choices.between(0, (extent - 1) / 2) : 0;
    const int32_t high = drops                 ? low + 1
                         : choices.percent(50) ? choices.between(low + 1, extent + 1)
                                               : extent;
    for (const auto& [knob, index] : {std::pair{&kBegins[i], low}, {&kEnds[i], high}}) {
      const int32_t mirrored = stride > 0 ? index : extent - 1 - index;
      spec.set(*knob, mirrored < 0 || (mirrored < extent && choices.percent(25)) ? mirrored - extent
                                                                                 : mirrored);
    }
    spec.set(kStrides[i], stride);
    spec.set(kDrops[i], drops);
    spec.set(kGivesBegin[i], drops || choices.percent(70));
    spec.set(kGivesEnd[i], choices.percent(70));
  }
}

Layout lay_out_strided_slice(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  for (const ForEachAxis* knobs : {&kBegins, &kEnds, &kStrides})
    add_indices(layout, {layout.inputs[0].rank()}, by_axis(spec, *knobs));
  const auto mask = [&](const ForEachAxis& knobs, bool where) {
    int32_t bits = 0;
    for (size_t i = 0; i < rank_of(spec); ++i)
      bits = 2 * bits + (spec.flag(knobs[i]) == where ? 1 : 0);
    return bits;
  };
  layout.op.options.Set(schema::StridedSliceOptionsT{.begin_mask = mask(kGivesBegin, false),
                                                     .end_mask = mask(kGivesEnd, false),
                                                     .shrink_axis_mask = mask(kDrops, true)});
  return layout;
}

void describe_strided_slice(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  const auto options = node.options_or_defaults<schema::StridedSliceOptionsT>();
  const std::array lists{to_integers(node.input(1)), to_integers(node.input(2)),
                         to_integers(node.input(3))};
  describe_by_axis(node, kBegins, spec, [&](size_t axis) { return lists[0][axis]; });
  describe_by_axis(node, kEnds, spec, [&](size_t axis) { return lists[1][axis]; });
  describe_by_axis(node, kStrides, spec, [&](size_t axis) { return lists[2][axis]; });
  describe_by_axis(node, kGivesBegin, spec,
                   [&](size_t axis) { return ~options.begin_mask >> axis & 1; });
  describe_by_axis(node, kGivesEnd, spec,
                   [&](size_t axis) { return ~options.end_mask >> axis & 1; });
  describe_by_axis(node, kDrops, spec,
                   [&](size_t axis) { return options.shrink_axis_mask >> axis & 1; });
  const auto has_negative = [](const std::vector<int64_t>& list) {
    return std::ranges::any_of(list, [](int64_t one) { return one < 0; });
  };
  int64_t widest = 1;
  for (const int64_t stride : lists[2]) widest = std::max(widest, std::abs(stride));
  spec.set(kStride, widest);
  spec.set(kRunsBackward, has_negative(lists[2]));
  spec.set(kNegativeIndex, has_negative(lists[0]) || has_negative(lists[1]));
  spec.set(kDropsAxis, node.output().rank() < node.input(0).rank());
}

int32_t strided_slice_version(const Node& node) {
  const auto options = node.options_or_defaults<schema::StridedSliceOptionsT>();
  if (options.offset) return 8;
  if (options.ellipsis_mask != 0 || options.new_axis_mask != 0) return 6;
  if (node.input(0).rank() > 4) return 4;
  return node.input(0).type == DataType::BOOL ? 3 : version_by_type<2>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::STRIDED_SLICE, draw_strided_slice, lay_out_strided_slice, describe_strided_slice,
       strided_slice_version},
  };
}

}  // namespace litecheck::cases::slice_ops
