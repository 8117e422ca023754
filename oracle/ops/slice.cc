#include <bit>

#include "model/complex.h"
#include "oracle/movers.h"

// Ops that walk along each axis of their input in even steps.
namespace litecheck::oracle::slice_ops {
namespace {

struct Walk {
  int64_t start;
  int64_t stride;
  int64_t steps;
};

// A walk for each axis of the input. Axes of extent 1 that the output adds or drops move nothing.
struct Walks {
  std::vector<Walk> axes;
  Indices output_extents;

  void add(Walk walk, bool is_dropped = false) {
    axes.push_back(walk);
    if (!is_dropped) output_extents.push_back(walk.steps);
  }
};

// A size of -1 reaches the end.
Result<Walks> slice_walks(const Node& node) {
  const Shape& shape = node.input(0).shape;
  const Shape list{node.input(0).rank()};
  const Result<Indices> begins = require_table(node.input(1), list, /*may_be_int64=*/true);
  LITECHECK_TRY(begins);
  const Result<Indices> sizes = require_table(node.input(2), list, /*may_be_int64=*/true);
  LITECHECK_TRY(sizes);
  LITECHECK_REQUIRE(node.input(1).type == node.input(2).type,
                    "{}a begin and a size that differ in type", kNotJudged);
  Walks walks;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t begin = (*begins)[axis];
    LITECHECK_REQUIRE(begin >= 0, "a slice begins before its axis");
    const int64_t room = shape[axis] - begin;
    const int64_t size = (*sizes)[axis] == -1 ? room : (*sizes)[axis];
    LITECHECK_REQUIRE(size >= 0 && size <= room, "a slice does not fit its axis");
    walks.add({begin, 1, size});
  }
  return walks;
}

// Adds the walk of entry i of STRIDED_SLICE's lists, along the next axis. A backward walk is worked
// out as a forward one over the mirrored axis.
Status add_entry(const Node& node, const schema::StridedSliceOptionsT& options, size_t i,
                 Walks& walks) {
  const int64_t extent = node.input(0).shape[walks.axes.size()];
  const int64_t begin = node.input(1).data.as<int32_t>()[i];
  const int64_t end = node.input(2).data.as<int32_t>()[i];
  const int64_t stride = node.input(3).data.as<int32_t>()[i];
  const auto is_in = [&](int32_t mask) { return (mask >> i & 1) != 0; };
  LITECHECK_REQUIRE(stride != 0, "a stride is 0");
  const auto mirrored = [&](int64_t index) { return stride > 0 ? index : extent - 1 - index; };
  const auto forward = [&](int64_t index) {
    return std::clamp<int64_t>(mirrored(index < 0 ? index + extent : index), 0, extent);
  };
  const int64_t first = is_in(options.begin_mask) ? 0 : forward(begin);
  if (is_in(options.shrink_axis_mask)) {
    // TensorFlow ignores the mask here, and the runtimes do not.
    LITECHECK_REQUIRE(stride > 0 && (begin == 0 || !is_in(options.begin_mask)) && begin < extent &&
                          begin + extent >= 0,
                      "{}a dropped axis without a plain index", kNotJudged);
    walks.add({first, 1, 1}, /*is_dropped=*/true);
    return {};
  }
  // An offset is counted from the start. LiteRT takes the output's extent from it alone.
  const int64_t stop = options.offset ? mirrored(first) + end : end;
  LITECHECK_REQUIRE(!options.offset || (!is_in(options.end_mask) && end * stride >= 0 &&
                                        stop >= 0 && stop <= extent),
                    "{}an offset that is masked, or leaves its axis", kNotJudged);
  const int64_t last = is_in(options.end_mask) ? extent : forward(stop);
  walks.add({mirrored(first), stride,
             std::max<int64_t>(last - first + std::abs(stride) - 1, 0) / std::abs(stride)});
  return {};
}

// The ellipsis stands for the axes that no entry names. Without one, those are the last.
Result<Walks> strided_walks(const Node& node) {
  const auto options = node.options_or_defaults<schema::StridedSliceOptionsT>();
  const Shape& shape = node.input(0).shape;
  const size_t entries = node.input(1).count();
  for (size_t operand = 1; operand <= 3; ++operand)
    LITECHECK_TRY(require_table(node.input(operand), {static_cast<int32_t>(entries)}));
  LITECHECK_REQUIRE(entries < 32, "there are more entries than the masks have bits");
  const auto ellipses = static_cast<uint32_t>(options.ellipsis_mask);
  const auto new_axes = static_cast<uint32_t>(options.new_axis_mask);
  const uint32_t nameless = ellipses | new_axes;
  LITECHECK_REQUIRE(
      std::popcount(ellipses) <= 1 && (ellipses & new_axes) == 0 && nameless >> entries == 0,
      "{}several ellipses, or an ellipsis or a new axis without an entry of its own", kNotJudged);
  const size_t named = entries - static_cast<size_t>(std::popcount(nameless));
  LITECHECK_REQUIRE(named <= shape.size(), "{}more entries than axes", kNotJudged);
  LITECHECK_REQUIRE(!options.offset || (nameless == 0 && named == shape.size()),
                    "{}offsets that are not one for each axis", kNotJudged);
  const size_t ellipsis = ellipses == 0 ? entries : static_cast<size_t>(std::countr_zero(ellipses));
  Walks walks;
  for (size_t i = 0; i <= entries; ++i) {
    if (i == ellipsis) {
      for (size_t n = named; n < shape.size(); ++n) walks.add({0, 1, shape[walks.axes.size()]});
    } else if ((new_axes >> i & 1) != 0) {
      walks.output_extents.push_back(1);
    } else if (i < entries) {
      LITECHECK_TRY(add_entry(node, options, i, walks));
    }
  }
  return walks;
}

Result<Walks> walks_of(const Node& node) {
  return node.code() == OpCode::SLICE ? slice_walks(node) : strided_walks(node);
}

Result<Inferred> check_walks(const Node& node) {
  LITECHECK_TRY(require_moved(node.input(0), node.output()));
  const Result<Walks> walks = walks_of(node);
  LITECHECK_TRY(walks);
  return inferred_from(walks->output_extents);
}

Sources map_walks(const Node& node, size_t /*output*/) {
  const std::vector<Walk> walks = walks_of(node)->axes;
  Shape steps;
  for (const Walk& walk : walks) steps.push_back(static_cast<int32_t>(walk.steps));
  Sources sources;
  sources.reserve(node.output().count());
  for_each_position(steps, [&](Coordinates at) {
    for (size_t axis = 0; axis < walks.size(); ++axis)
      at[axis] = walks[axis].start + at[axis] * walks[axis].stride;
    sources.push_back(index_of(node.input(0).shape, at));
  });
  return sources;
}

}  // namespace

std::vector<Rule> rows() {
  return {
      mover<map_walks>(OpCode::SLICE, {kDataOperand, kConstantIndices, kConstantIndices},
                       kNumericAndComplex, check_walks),
      mover<map_walks>(OpCode::STRIDED_SLICE,
                       {kDataOperand, kConstantIndices, kConstantIndices, kConstantIndices},
                       kNumericAndComplex, check_walks),
  };
}

}  // namespace litecheck::oracle::slice_ops
