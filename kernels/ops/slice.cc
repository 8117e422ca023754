#include <bit>

#include "kernels/gather.h"
#include "kernels/index_operands.h"
#include "kernels/operands.h"
#include "model/complex.h"

namespace litecheck::kernels::slice_ops {
namespace {

// What is taken from one axis of the input.
struct Slice {
  int64_t first;
  int64_t count;
  int64_t step = 1;
};

Result<Eval> bind_slices(const Node& node, const std::vector<Slice>& slices) {
  const IndexList strides = strides_of(node.input(0).shape);
  AxisOffsets axes;
  for (size_t axis = 0; axis < slices.size(); ++axis) {
    const auto [first, count, step] = slices[axis];
    axes.push_back(
        evenly_spaced(count, first * strides[axis], count > 1 ? step * strides[axis] : 0));
  }
  return bind_gather(node, std::move(axes));
}

Result<Eval> prepare_slice(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_moved(input, node.output()));
  LITECHECK_REQUIRE(node.input(1).type == node.input(2).type, "begin and size differ in type");
  const Result<IndexList> begins =
      read_index_table(node.input(1), {input.rank()}, /*allow_int64=*/true);
  LITECHECK_TRY(begins);
  Result<IndexList> sizes = read_index_table(node.input(2), {input.rank()}, /*allow_int64=*/true);
  LITECHECK_TRY(sizes);
  std::vector<Slice> slices;
  for (size_t axis = 0; axis < input.shape.size(); ++axis) {
    const int64_t begin = (*begins)[axis];
    int64_t& size = (*sizes)[axis];
    LITECHECK_REQUIRE(
        begin >= 0 && begin <= input.shape[axis] && size >= -1 && size <= input.shape[axis] - begin,
        "the slice leaves axis {}", axis);
    if (size == -1) size = input.shape[axis] - begin;
    slices.push_back({begin, size});
  }
  LITECHECK_TRY(check_extents(node.output(), *sizes));
  return bind_slices(node, slices);
}

// As in Python: a negative index counts from the end, and indices past an end stop there.
Slice slice_axis(int64_t extent, std::optional<int64_t> begin, std::optional<int64_t> end,
                 int64_t stride) {
  const int64_t low = stride > 0 ? 0 : -1;
  const auto resolve = [&](std::optional<int64_t> index, bool is_at_front) {
    if (!index) return is_at_front ? low : low + extent;
    return std::clamp(*index < 0 ? *index + extent : *index, low, low + extent);
  };
  const int64_t first = resolve(begin, stride > 0);
  const int64_t distance = (resolve(end, stride < 0) - first) * (stride > 0 ? 1 : -1);
  return {first, distance <= 0 ? 0 : (distance - 1) / std::abs(stride) + 1, stride};
}

// One place in STRIDED_SLICE's three lists, with its bit of the masks.
struct Entry {
  int64_t begin;
  int64_t end;
  int64_t stride;
  bool masks_begin;
  bool masks_end;
  bool drops;
};

Result<Slice> slice_of(Entry entry, int64_t extent, bool end_is_offset) {
  LITECHECK_REQUIRE(entry.stride != 0, "a stride is 0");
  if (entry.drops) {
    const int64_t index = entry.begin;
    LITECHECK_REQUIRE(entry.stride > 0 && (!entry.masks_begin || index == 0) && index >= -extent &&
                          index < extent,
                      "an axis that is dropped needs an index inside it, and a positive stride");
    return Slice{index < 0 ? index + extent : index, 1};
  }
  const auto begin = entry.masks_begin ? std::nullopt : std::optional(entry.begin);
  if (end_is_offset) {
    LITECHECK_REQUIRE(!entry.masks_end && entry.end * entry.stride >= 0,
                      "an offset must be given, in the direction of its stride");
    entry.end += slice_axis(extent, begin, std::nullopt, entry.stride).first;
    LITECHECK_REQUIRE(entry.end >= 0 && entry.end <= extent, "an offset leaves its axis");
  }
  return slice_axis(extent, begin, entry.masks_end ? std::nullopt : std::optional(entry.end),
                    entry.stride);
}

Result<Eval> prepare_strided_slice(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_moved(input, node.output()));
  const auto options = node.options_or_defaults<schema::StridedSliceOptionsT>();
  LITECHECK_REQUIRE(node.input(1).rank() == 1 && node.input(1).count() < 32,
                    "begin must be a vector of fewer than 32 entries");
  std::array<IndexList, 3> lists;
  for (size_t i = 0; i < lists.size(); ++i) {
    Result<IndexList> list = read_index_table(node.input(i + 1), node.input(1).shape);
    LITECHECK_TRY(list);
    lists[i] = std::move(*list);
  }
  const auto& [begins, ends, steps] = lists;
  const auto ellipsis = static_cast<uint32_t>(options.ellipsis_mask);
  const auto new_axes = static_cast<uint32_t>(options.new_axis_mask);
  LITECHECK_REQUIRE(std::popcount(ellipsis) <= 1 && (ellipsis & new_axes) == 0 &&
                        (ellipsis | new_axes) >> begins.size() == 0,
                    "the ellipsis and each new axis need an entry of their own");
  const size_t named = begins.size() - static_cast<size_t>(std::popcount(ellipsis | new_axes));
  LITECHECK_REQUIRE(named <= input.shape.size(), "more axes are named than the input has");
  LITECHECK_REQUIRE(!options.offset || (named == input.shape.size() && named == begins.size()),
                    "offsets need an entry for each axis, and no other");

  IndexList extents;
  std::vector<Slice> slices;
  const auto take_whole_axes = [&] {
    for (size_t left = input.shape.size() - named; left > 0; --left) {
      extents.push_back(input.shape[slices.size()]);
      slices.push_back({0, extents.back()});
    }
  };
  for (size_t i = 0; i < begins.size(); ++i) {
    const auto is_set = [&](int32_t mask) { return ((mask >> i) & 1) != 0; };
    if (is_set(options.ellipsis_mask)) {
      take_whole_axes();
    } else if (is_set(options.new_axis_mask)) {
      extents.push_back(1);
    } else {
      const Entry entry{.begin = begins[i],
                        .end = ends[i],
                        .stride = steps[i],
                        .masks_begin = is_set(options.begin_mask),
                        .masks_end = is_set(options.end_mask),
                        .drops = is_set(options.shrink_axis_mask)};
      const Result<Slice> slice = slice_of(entry, input.shape[slices.size()], options.offset);
      LITECHECK_TRY(slice);
      slices.push_back(*slice);
      if (!entry.drops) extents.push_back(slice->count);
    }
  }
  if (ellipsis == 0) take_whole_axes();
  LITECHECK_TRY(check_extents(node.output(), extents));
  return bind_slices(node, slices);
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::SLICE,
       {kDataOperand, kConstantIndices, kConstantIndices},
       kNumericAndComplex,
       prepare_slice},
      {OpCode::STRIDED_SLICE,
       {kDataOperand, kConstantIndices, kConstantIndices, kConstantIndices},
       kNumericAndComplex,
       prepare_strided_slice},
  };
}

}  // namespace litecheck::kernels::slice_ops
