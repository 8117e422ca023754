#include <bit>

#include "cases/spec/index_spec.h"

// STRIDED_SLICE and SLICE. The shape's parameters are the input's.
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
constexpr Parameter kTakesNothing = flag_parameter("takes_nothing", Use::kSummary);
constexpr Parameter kNegativeIndex = flag_parameter("negative_index", Use::kSummary);
// Axes that no entry names are the ellipsis's, or without one the last.
constexpr Parameter kUnnamedAxes = count_parameter("unnamed_axes", Use::kKnob, 0);
constexpr Parameter kEllipsis = flag_parameter("ellipsis");
constexpr Parameter kAxesAfterEllipsis = count_parameter("axes_after_ellipsis", Use::kKnob, 0);
constexpr Parameter kNewAxisMask = count_parameter("new_axis_mask", Use::kHiddenKnob, 0);
constexpr Parameter kNewAxes = count_parameter("new_axes", Use::kSummary, 0);
// Whether each end is counted from its begin.
constexpr Parameter kOffset = flag_parameter("offset");

void draw_offsets(Choices& choices, Spec& spec) {
  spec.set(kOffset, true);
  for (size_t i = 0; i < rank_of(spec); ++i) {
    const int32_t extent = spec.whole(kExtents[i]);
    const int32_t begin = spec.flag(kGivesBegin[i]) ? choices.between(0, extent - 1) : 0;
    // No offset leads back past the first element.
    if (begin == 0) spec.set(kStrides[i], std::abs(spec.whole(kStrides[i])));
    spec.set(kEnds[i], spec.whole(kStrides[i]) > 0 ? choices.between(1, extent - begin)
                                                   : -choices.between(1, begin));
    spec.set(kBegins[i], choices.percent(25) ? begin - extent : begin);
    spec.set(kGivesEnd[i], true);
  }
}

void draw_nameless_entries(Choices& choices, Spec& spec) {
  const int32_t rank = spec.whole(kRank);
  const bool has_ellipsis = choices.percent(55);
  const int32_t unnamed = choices.between(0, has_ellipsis ? rank : rank - 1);
  spec.set(kEllipsis, has_ellipsis);
  spec.set(kUnnamedAxes, unnamed);
  spec.set(kAxesAfterEllipsis, choices.between(0, rank - unnamed));
  int32_t mask = 0;
  for (int32_t left = std::min(choices.pick({0, 1, 1, 2}), kMaxSpecRank - rank); left > 0; --left)
    mask |= 1 << choices.between(0, rank - unnamed + (has_ellipsis ? 1 : 0));
  spec.set(kNewAxisMask, mask);
}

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
  if (choices.percent(25)) return draw_nameless_entries(choices, spec);
  if (choices.percent(12)) draw_offsets(choices, spec);
}

// In the place of the axis that an entry names, which is counted from the last.
constexpr int32_t kEllipsisEntry = -1;
constexpr int32_t kNewAxisEntry = -2;

std::vector<int32_t> entries_of(const Spec& spec) {
  const auto rank = static_cast<int32_t>(rank_of(spec));
  const int32_t unnamed = std::min(spec.whole(kUnnamedAxes), rank);
  const int32_t after =
      spec.flag(kEllipsis) ? std::min(spec.whole(kAxesAfterEllipsis), rank - unnamed) : 0;
  std::vector<int32_t> entries;
  for (int32_t axis = rank - 1; axis >= after + unnamed; --axis) entries.push_back(axis);
  if (spec.flag(kEllipsis)) entries.push_back(kEllipsisEntry);
  for (int32_t axis = after - 1; axis >= 0; --axis) entries.push_back(axis);
  for (int32_t i = 0; i <= std::min<ptrdiff_t>(std::ssize(entries), 30); ++i) {
    if ((spec.whole(kNewAxisMask) >> i & 1) != 0)
      entries.insert(entries.begin() + i, kNewAxisEntry);
  }
  return entries;
}

Layout lay_out_strided_slice(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  const std::vector<int32_t> entries = entries_of(spec);
  for (const ForEachAxis* knobs : {&kBegins, &kEnds, &kStrides}) {
    std::vector<double> values;
    values.reserve(entries.size());
    for (const int32_t axis : entries)
      values.push_back(axis < 0 ? knobs->front().simplest
                                : spec.get((*knobs)[static_cast<size_t>(axis)]));
    add_indices(layout, {static_cast<int32_t>(values.size())}, values);
  }
  schema::StridedSliceOptionsT options{.offset = spec.flag(kOffset)};
  for (size_t i = 0; i < entries.size(); ++i) {
    const int32_t bit = 1 << i;
    if (entries[i] < 0) {
      (entries[i] == kEllipsisEntry ? options.ellipsis_mask : options.new_axis_mask) |= bit;
      continue;
    }
    const auto axis = static_cast<size_t>(entries[i]);
    if (!spec.flag(kGivesBegin[axis])) options.begin_mask |= bit;
    if (!spec.flag(kGivesEnd[axis])) options.end_mask |= bit;
    if (spec.flag(kDrops[axis])) options.shrink_axis_mask |= bit;
  }
  layout.op.options.Set(options);
  return layout;
}

// Sets the knobs that `entries_of` reads.
void describe_entries(const Node& node, const schema::StridedSliceOptionsT& options, Spec& spec) {
  const auto ellipsis = static_cast<uint32_t>(options.ellipsis_mask);
  const auto new_axes = static_cast<uint32_t>(options.new_axis_mask);
  const uint32_t named = ((1U << node.input(1).count()) - 1) & ~(ellipsis | new_axes);
  spec.set(kUnnamedAxes, node.input(0).rank() - std::popcount(named));
  spec.set(kEllipsis, ellipsis != 0);
  spec.set(kAxesAfterEllipsis, std::popcount(named & ~(ellipsis - 1)));
  spec.set(kNewAxisMask, new_axes);
  spec.set(kNewAxes, std::popcount(new_axes));
  spec.set(kOffset, options.offset);
}

void describe_strided_slice(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  const auto options = node.options_or_defaults<schema::StridedSliceOptionsT>();
  for (const ForEachAxis* knobs :
       {&kBegins, &kEnds, &kStrides, &kGivesBegin, &kGivesEnd, &kDrops}) {
    for (const Parameter& knob : *knobs) spec.set(knob, knob.simplest);
  }
  describe_entries(node, options, spec);
  const std::array lists{to_integers(node.input(1)), to_integers(node.input(2)),
                         to_integers(node.input(3))};
  const std::vector<int32_t> entries = entries_of(spec);
  for (size_t i = 0; i < std::min(entries.size(), lists[0].size()); ++i) {
    if (entries[i] < 0) continue;
    const auto axis = static_cast<size_t>(entries[i]);
    spec.set(kBegins[axis], lists[0][i]);
    spec.set(kEnds[axis], lists[1][i]);
    spec.set(kStrides[axis], lists[2][i]);
    spec.set(kGivesBegin[axis], ~options.begin_mask >> i & 1);
    spec.set(kGivesEnd[axis], ~options.end_mask >> i & 1);
    spec.set(kDrops[axis], options.shrink_axis_mask >> i & 1);
  }
  const auto has_negative = [](const std::vector<int64_t>& list) {
    return std::ranges::any_of(list, [](int64_t one) { return one < 0; });
  };
  int64_t widest = 1;
  for (const int64_t stride : lists[2]) widest = std::max(widest, std::abs(stride));
  spec.set(kStride, widest);
  spec.set(kRunsBackward, has_negative(lists[2]));
  spec.set(kTakesNothing, node.output().count() == 0);
  spec.set(kNegativeIndex, has_negative(lists[0]) || has_negative(lists[1]));
  spec.set(kDropsAxis, node.output().rank() < node.input(0).rank() + spec.whole(kNewAxes));
}

int32_t strided_slice_version(const Node& node) {
  const auto options = node.options_or_defaults<schema::StridedSliceOptionsT>();
  if (options.offset) return 8;
  if (options.ellipsis_mask != 0 || options.new_axis_mask != 0) return 6;
  if (node.input(0).rank() > 4) return 4;
  return node.input(0).type == DataType::BOOL ? 3 : version_by_type<2>(node);
}

// What SLICE leaves out at either end of an axis. A size that reaches the end may be written as -1.
constexpr ForEachAxis kSkipsFirst = for_each_axis(count_parameter("skips_first", Use::kKnob, 0));
constexpr ForEachAxis kSkipsLast = for_each_axis(count_parameter("skips_last", Use::kKnob, 0));
constexpr ForEachAxis kOpenSizes = for_each_axis(flag_parameter("open_size"));
constexpr Parameter kCutAxes = count_parameter("cut_axes", Use::kSummary, 0);
constexpr Parameter kAnyOpenSize = flag_parameter("any_open_size", Use::kSummary);

void draw_slice(Choices& choices, Spec& spec) {
  draw_data_input(choices, 1, 2000, spec);
  for (size_t i = 0; i < rank_of(spec); ++i) {
    const int32_t extent = spec.whole(kExtents[i]);
    // Now and then nothing is left.
    const int32_t most = choices.option(2, 0) ? extent : extent - 1;
    const int32_t first = choices.option(45, 70) ? choices.between(0, most) : 0;
    spec.set(kSkipsFirst[i], first);
    spec.set(kSkipsLast[i], choices.option(45, 70) ? choices.between(0, most - first) : 0);
    spec.set(kOpenSizes[i], choices.percent(35));
  }
  draw_index_width(choices, spec);
}

Layout lay_out_slice(const Spec& spec) {
  Layout layout = lay_out_mover(spec, shape_of(spec));
  Shape begins;
  Shape sizes;
  for (size_t i = rank_of(spec); i-- > 0;) {
    const int32_t extent = spec.whole(kExtents[i]);
    const int32_t last = spec.whole(kSkipsLast[i]);
    begins.push_back(std::min(spec.whole(kSkipsFirst[i]), extent));
    sizes.push_back(
        last == 0 && spec.flag(kOpenSizes[i]) ? -1 : std::max(extent - begins.back() - last, 0));
  }
  add_index_vector(spec, layout, begins);
  add_index_vector(spec, layout, sizes);
  return layout;
}

void describe_slice(const Node& node, Spec& spec) {
  describe_data_input(node, spec);
  const std::vector<int64_t> begins = to_integers(node.input(1));
  const std::vector<int64_t> sizes = to_integers(node.input(2));
  int32_t cut_axes = 0;
  describe_by_axis(node, kSkipsFirst, spec, [&](size_t axis) { return begins[axis]; });
  describe_by_axis(node, kSkipsLast, spec, [&](size_t axis) {
    const int32_t skipped = node.input(0).shape[axis] - node.output().shape[axis];
    cut_axes += skipped > 0;
    return skipped - begins[axis];
  });
  describe_by_axis(node, kOpenSizes, spec, [&](size_t axis) { return sizes[axis] == -1; });
  spec.set(kCutAxes, cut_axes);
  spec.set(kAnyOpenSize, std::ranges::contains(sizes, -1));
  describe_index_width(node.input(1), spec);
}

int32_t slice_version(const Node& node) {
  return node.input(0).rank() > 4 ? 5 : version_by_type<2, 4>(node);
}

}  // namespace

std::vector<OpCases> rows() {
  return {
      {OpCode::STRIDED_SLICE, draw_strided_slice, lay_out_strided_slice, describe_strided_slice,
       strided_slice_version},
      {OpCode::SLICE, draw_slice, lay_out_slice, describe_slice, slice_version},
  };
}

}  // namespace litecheck::cases::slice_ops
