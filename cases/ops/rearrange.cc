#include <numeric>

#include "cases/quantization_spec.h"
#include "cases/shape_spec.h"

// RESHAPE, TRANSPOSE, PAD, PADV2 and STRIDED_SLICE. The shape's parameters are the input's.
namespace litecheck::cases {
namespace {

using Values = std::vector<double>;

size_t rank_of(const Spec& spec) {
  return static_cast<size_t>(std::min(spec.whole(kRank), kMaxSpecRank));
}

void draw_input(Choices& choices, int32_t lowest_rank, int32_t budget, Spec& spec) {
  draw_shape(choices, lowest_rank, budget, spec);
  draw_quantization(choices, kInput, spec);
}

void describe_input(const Node& node, Spec& spec) {
  describe_shape(node.input(0).shape, spec);
  describe_quantization(node.input(0), kInput, spec);
}

// The knobs' values in the order of the axes.
Values by_axis(const Spec& spec, const ForEachAxis& knobs) {
  Values values(rank_of(spec));
  for (size_t i = 0; i < values.size(); ++i)
    values.rbegin()[static_cast<ptrdiff_t>(i)] = spec.get(knobs[i]);
  return values;
}

// The reverse, from `value_at(axis)`.
template <typename ValueAt>
void describe_by_axis(const Node& node, const ForEachAxis& knobs, Spec& spec, ValueAt value_at) {
  const size_t rank = node.input(0).shape.size();
  for (size_t i = 0; i < knobs.size(); ++i)
    spec.set(knobs[i], i < rank ? static_cast<double>(value_at(rank - 1 - i)) : knobs[i].simplest);
}

// The output keeps the input's leading axes, and its last takes the rest.
constexpr Parameter kOutputRank = count_parameter("output_rank");
constexpr Parameter kOpenExtent = flag_parameter("open_extent");
constexpr Parameter kShapeInOptions = flag_parameter("shape_in_options");

void draw_reshape(Choices& choices, Spec& spec) {
  draw_input(choices, 0, 900, spec);
  spec.set(kOutputRank, choices.between(1, 5));
  spec.set(kOpenExtent, choices.percent(35));
  spec.set(kShapeInOptions, choices.percent(25));
}

Layout lay_out_reshape(const Spec& spec) {
  Shape shape = shape_of(spec);
  Layout layout = lay_out_mover(spec, {}, shape);
  const int64_t count = element_count(shape);
  shape.resize(static_cast<size_t>(std::clamp(spec.whole(kOutputRank), 1, 8) - 1), 1);
  shape.push_back(spec.flag(kOpenExtent)
                      ? -1
                      : static_cast<int32_t>(count / std::max<int64_t>(element_count(shape), 1)));
  if (spec.flag(kShapeInOptions)) {
    layout.op.options.Set(schema::ReshapeOptionsT{.shape = shape});
  } else {
    add_indices(layout, {static_cast<int32_t>(shape.size())}, {shape.begin(), shape.end()});
  }
  return layout;
}

void describe_reshape(const Node& node, Spec& spec) {
  describe_input(node, spec);
  const bool has_operand =
      node.has_input(1) && node.input(1).type == DataType::INT32 && node.input(1).rank() == 1;
  spec.set(kOutputRank, node.output().rank());
  spec.set(kShapeInOptions, !has_operand);
  spec.set(kOpenExtent,
           has_operand
               ? std::ranges::count(node.input(1).data.as<int32_t>(), -1)
               : std::ranges::count(node.options_or_defaults<schema::ReshapeOptionsT>().shape, -1));
}

// From the last axis to the first, each swaps with the one that is this far before it.
constexpr ForEachAxis kSwaps = for_each_axis(count_parameter("swap", Use::kKnob, 0));
constexpr Parameter kMovedAxes = count_parameter("moved_axes", Use::kSummary, 0);
constexpr Parameter kMovesLastAxis = flag_parameter("moves_last_axis", Use::kSummary);

void draw_transpose(Choices& choices, Spec& spec) {
  draw_input(choices, 1, 1200, spec);
  for (size_t i = 0; i < rank_of(spec); ++i)
    spec.set(kSwaps[i], choices.below(static_cast<uint32_t>(rank_of(spec) - i)));
  spec.set(kNegativeAxis, choices.option(5, 25));
}

Layout lay_out_transpose(const Spec& spec) {
  Layout layout = lay_out_mover(spec, {.int8 = 2, .int16 = 5}, shape_of(spec));
  const Values swaps = by_axis(spec, kSwaps);
  Values order(swaps.size());
  std::iota(order.begin(), order.end(),
            spec.flag(kNegativeAxis) ? -static_cast<double>(order.size()) : 0.0);
  for (size_t axis = order.size(); axis-- > 0;)
    std::swap(order[axis], order[axis - std::min(static_cast<size_t>(swaps[axis]), axis)]);
  add_indices(layout, {static_cast<int32_t>(order.size())}, order);
  return layout;
}

void describe_transpose(const Node& node, Spec& spec) {
  describe_input(node, spec);
  std::vector<int64_t> order = to_integers(node.input(1));
  spec.set(kNegativeAxis, !order.empty() && order[0] < 0);
  for (int64_t& axis : order) axis += axis < 0 ? std::ssize(order) : 0;
  std::vector<int64_t> so_far(order.size());
  std::iota(so_far.begin(), so_far.end(), 0);
  spec.set(kMovedAxes, std::inner_product(order.begin(), order.end(), so_far.begin(), 0,
                                          std::plus{}, std::not_equal_to{}));
  spec.set(kMovesLastAxis, !order.empty() && order.back() != so_far.back());
  describe_by_axis(node, kSwaps, spec, [&](size_t axis) {
    const auto source = std::ranges::find(so_far, order[axis]);
    std::swap(*source, so_far[axis]);
    return static_cast<ptrdiff_t>(axis) - (source - so_far.begin());
  });
}

constexpr ForEachAxis kBefore = for_each_axis(count_parameter("before", Use::kKnob, 0));
constexpr ForEachAxis kAfter = for_each_axis(count_parameter("after", Use::kKnob, 0));
constexpr Parameter kInt64Pads = flag_parameter("int64_pads");
constexpr Parameter kPadBefore = in_family("pad", count_parameter("pad_before", Use::kSummary, 0));
constexpr Parameter kPadAfter = in_family("pad", count_parameter("pad_after", Use::kSummary, 0));
constexpr Parameter kPad = count_parameter("pad", Use::kSummary, 0);

void draw_pad(Choices& choices, Spec& spec) {
  draw_input(choices, 1, 200, spec);
  const bool is_spatial = rank_of(spec) == 4 && choices.percent(50);
  int64_t outputs = element_count(shape_of(spec));
  for (size_t i = 0; i < rank_of(spec) && outputs < 1500; ++i) {
    if (is_spatial ? i == 0 || i == 3 : choices.percent(rank_of(spec) > 3 ? 55 : 25)) continue;
    // Now and then a margin is more than one store of a vector.
    for (const Parameter* margin : {&kBefore[i], &kAfter[i]})
      spec.set(*margin, choices.percent(6) ? choices.between(4, 40) : choices.between(0, 3));
    outputs += outputs * (spec.whole(kBefore[i]) + spec.whole(kAfter[i])) / spec.whole(kExtents[i]);
  }
  if (choices.theme() == Theme::kHuge) spec.set(kAfter[rank_of(spec) - 1], 1);
  spec.set(kInt64Pads, choices.option(8, 65));
}

Layout lay_out_pad(const Spec& spec) {
  Layout layout = lay_out_mover(spec, {.int8 = 2, .int16 = 3}, shape_of(spec));
  Values pads;
  for (size_t i = rank_of(spec); i-- > 0;)
    pads.insert(pads.end(), {spec.get(kBefore[i]), spec.get(kAfter[i])});
  add_indices(layout, {layout.inputs[0].rank(), 2}, pads,
              spec.flag(kInt64Pads) ? DataType::INT64 : DataType::INT32);
  if (spec.op() == OpCode::PADV2) {
    layout.add_input(Role::kActivation, make_tensor(spec, kInput));
    layout.inputs.back().is_constant = true;
  }
  return layout;
}

void describe_pad(const Node& node, Spec& spec) {
  describe_input(node, spec);
  const std::vector<int64_t> pads = to_integers(node.input(1));
  describe_by_axis(node, kBefore, spec, [&](size_t axis) { return pads[2 * axis]; });
  describe_by_axis(node, kAfter, spec, [&](size_t axis) { return pads[2 * axis + 1]; });
  std::array<int64_t, 2> largest{};
  for (size_t i = 0; i < pads.size(); ++i) largest[i % 2] = std::max(largest[i % 2], pads[i]);
  spec.set(kPad, std::ranges::max(largest));
  spec.set(kPadBefore, largest[0]);
  spec.set(kPadAfter, largest[1]);
  spec.set(kInt64Pads, node.input(1).type == DataType::INT64);
}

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
  draw_input(choices, 1, 2000, spec);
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
  Layout layout = lay_out_mover(spec, {.int8 = 2}, shape_of(spec));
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
                                                     .shrink_mask = mask(kDrops, true)});
  return layout;
}

void describe_strided_slice(const Node& node, Spec& spec) {
  describe_input(node, spec);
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
                   [&](size_t axis) { return options.shrink_mask >> axis & 1; });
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

}  // namespace

OpCases reshape_cases(OpCode code) {
  return {code, kAllTypes, draw_reshape, lay_out_reshape, describe_reshape};
}
OpCases transpose_cases(OpCode code) {
  return {code, kAllTypes, draw_transpose, lay_out_transpose, describe_transpose};
}
OpCases pad_cases(OpCode code) { return {code, kAllTypes, draw_pad, lay_out_pad, describe_pad}; }
OpCases strided_slice_cases(OpCode code) {
  return {code, kAllTypes, draw_strided_slice, lay_out_strided_slice, describe_strided_slice};
}

}  // namespace litecheck::cases
