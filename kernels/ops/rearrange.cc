#include "kernels/gather.h"
#include "kernels/operands.h"

// Ops that pick each output element from the input, or pad it.
namespace litecheck::kernels::rearrange_ops {
namespace {

using Indices = std::vector<int64_t>;

// Of a constant operand of the given shape.
Result<Indices> indices_shaped(const Tensor& tensor, const Shape& shape, bool allow_int64 = false) {
  LITECHECK_REQUIRE(tensor.shape == shape, "an operand of indices has shape {}, not {}",
                    shape_text(tensor.shape), shape_text(shape));
  return read_indices(tensor, allow_int64);
}

// A second operand that is a vector of int32 wins over the options.
Result<Indices> asked_shape(const Node& node) {
  if (node.has_input(1) && node.input(1).rank() == 1 && node.input(1).type == DataType::INT32)
    return read_indices(node.input(1));
  const auto* options = node.options<schema::ReshapeOptionsT>();
  LITECHECK_REQUIRE(options != nullptr, "no shape is given");
  if (options->new_shape == Shape{0}) return Indices{};  // How old files write a scalar.
  return Indices(options->new_shape.begin(), options->new_shape.end());
}

struct Slice {
  int64_t first;
  int64_t count;
};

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
  return {first, distance <= 0 ? 0 : (distance - 1) / std::abs(stride) + 1};
}

Result<Eval> prepare_reshape(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  const Result<Indices> asked = asked_shape(node);
  LITECHECK_TRY(asked);
  const Shape& stored = node.output().shape;
  const auto fits = [](int64_t wanted, int32_t extent) { return wanted == extent || wanted == -1; };
  LITECHECK_REQUIRE(std::ranges::count(*asked, -1) <= (node.input(0).count() > 0 ? 1 : 0) &&
                        std::ranges::equal(*asked, stored, fits) &&
                        node.input(0).count() == node.output().count(),
                    "the output's shape is not the one asked for, or does not hold the input");
  return bind_copy(node);
}

Result<Eval> prepare_transpose(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_moved(input, node.output()));
  const Result<Indices> order = indices_shaped(node.input(1), {input.rank()});
  LITECHECK_TRY(order);
  const Indices strides = strides_of(input.shape);
  std::vector<bool> is_used(input.shape.size());
  Shape shape;
  AxisOffsets axes;
  for (const int64_t stored : *order) {
    const Result<size_t> axis = resolve_axis(static_cast<int32_t>(stored), input);
    LITECHECK_TRY(axis);
    LITECHECK_REQUIRE(!is_used[*axis], "axis {} is named twice", *axis);
    is_used[*axis] = true;
    shape.push_back(input.shape[*axis]);
    axes.push_back(evenly_spaced(shape.back(), 0, strides[*axis]));
  }
  LITECHECK_TRY(check_shape(node.output(), shape));
  return bind_gather(node, std::move(axes));
}

Result<Eval> prepare_pad(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_moved(input, output));
  if (node.has_input(2)) {
    LITECHECK_TRY(check_moved(node.input(2), output));
    LITECHECK_REQUIRE(node.input(2).count() == 1, "the fill must be one value");
  }
  const Result<Indices> pads =
      indices_shaped(node.input(1), {input.rank(), 2}, /*allow_int64=*/true);
  LITECHECK_TRY(pads);
  LITECHECK_REQUIRE(output.rank() == input.rank(), "the output differs in rank");
  const Indices strides = strides_of(input.shape);
  AxisOffsets axes;
  for (size_t axis = 0; axis < input.shape.size(); ++axis) {
    const int64_t before = (*pads)[2 * axis];
    const int64_t after = (*pads)[2 * axis + 1];
    const int64_t added = output.shape[axis] - input.shape[axis];
    LITECHECK_REQUIRE(before >= 0 && after >= 0 && before <= added && after == added - before,
                      "padding axis {} by {} and {} does not give the output", axis, before, after);
    Indices& offsets = axes.emplace_back(static_cast<size_t>(output.shape[axis]), kOutside);
    std::ranges::copy(evenly_spaced(input.shape[axis], 0, strides[axis]), offsets.begin() + before);
  }
  return bind_gather(node, std::move(axes), /*fill_operand=*/2);
}

Result<Eval> prepare_strided_slice(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_moved(input, node.output()));
  const auto options = node.options_or_defaults<schema::StridedSliceOptionsT>();
  LITECHECK_REQUIRE(options.ellipsis_mask == 0 && options.new_axis_mask == 0 && !options.offset,
                    "an ellipsis, new axes and offsets are not supported");
  std::array<Indices, 3> lists;
  for (size_t i = 0; i < lists.size(); ++i) {
    Result<Indices> list = indices_shaped(node.input(i + 1), {input.rank()});
    LITECHECK_TRY(list);
    lists[i] = std::move(*list);
  }
  const auto& [begins, ends, steps] = lists;
  const Indices strides = strides_of(input.shape);
  Shape shape;
  AxisOffsets axes;
  for (size_t axis = 0; axis < input.shape.size(); ++axis) {
    const auto is_set = [&](int32_t mask) { return ((mask >> axis) & 1) != 0; };
    const auto unless_masked = [&](int32_t mask, int64_t index) {
      return is_set(mask) ? std::nullopt : std::optional(index);
    };
    const int64_t extent = input.shape[axis];
    LITECHECK_REQUIRE(steps[axis] != 0, "a stride is 0");
    Slice slice = slice_axis(extent, unless_masked(options.begin_mask, begins[axis]),
                             unless_masked(options.end_mask, ends[axis]), steps[axis]);
    if (is_set(options.shrink_axis_mask)) {
      LITECHECK_REQUIRE(steps[axis] > 0 && !is_set(options.begin_mask) && begins[axis] >= -extent &&
                            begins[axis] < extent,
                        "an axis that is dropped needs an index inside it, and a positive stride");
      slice.count = 1;
    } else {
      shape.push_back(static_cast<int32_t>(slice.count));
    }
    axes.push_back(evenly_spaced(slice.count, slice.first * strides[axis],
                                 slice.count > 1 ? steps[axis] * strides[axis] : 0));
  }
  LITECHECK_TRY(check_shape(node.output(), shape));
  return bind_gather(node, std::move(axes));
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr OperandList kPadOperands{
      kDataOperand, kConstantIndices, {.role = Role::kData, .is_optional = true}};
  return {
      {OpCode::RESHAPE,
       {kDataOperand, {.role = Role::kIndices, .is_optional = true}},
       kArithmeticTypes,
       prepare_reshape},
      {OpCode::TRANSPOSE, kDataAndIndices, kArithmeticTypes, prepare_transpose},
      {OpCode::PAD, kPadOperands, kArithmeticTypes, prepare_pad},
      {OpCode::PADV2, kPadOperands, kArithmeticTypes, prepare_pad},
      {OpCode::STRIDED_SLICE,
       {kDataOperand, kConstantIndices, kConstantIndices, kConstantIndices},
       kArithmeticTypes,
       prepare_strided_slice},
  };
}

}  // namespace litecheck::kernels::rearrange_ops
