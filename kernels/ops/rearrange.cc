#include "kernels/gather.h"
#include "kernels/index_operands.h"
#include "kernels/operands.h"
#include "kernels/plan.h"
#include "model/complex.h"

// Ops that pick each output element from the input, or pad it.
namespace litecheck::kernels::rearrange_ops {
namespace {

// A second operand that is a vector of int32 wins over the options.
Result<IndexList> asked_shape(const Node& node) {
  if (node.has_input(1) && node.input(1).rank() == 1 && node.input(1).type == DataType::INT32)
    return read_indices(node.input(1));
  const auto* options = node.options<schema::ReshapeOptionsT>();
  LITECHECK_REQUIRE(options != nullptr, "no shape is given");
  if (options->new_shape == Shape{0}) return IndexList{};  // How old files write a scalar.
  return IndexList(options->new_shape.begin(), options->new_shape.end());
}

Result<Eval> prepare_reshape(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  const Result<IndexList> asked = asked_shape(node);
  LITECHECK_TRY(asked);
  const Shape& stored = node.output().shape;
  const auto fits = [](int64_t wanted, int32_t extent) { return wanted == extent || wanted == -1; };
  // Beside an extent of 0, an open one could be anything.
  const int64_t open_extents = std::ranges::contains(*asked, 0) ? 0 : 1;
  LITECHECK_REQUIRE(std::ranges::count(*asked, -1) <= open_extents &&
                        std::ranges::equal(*asked, stored, fits) &&
                        node.input(0).count() == node.output().count(),
                    "the output's shape is not the one asked for, or does not hold the input");
  return bind_copy(node);
}

Result<Eval> prepare_transpose(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_moved(input, node.output()));
  const Result<IndexList> order = read_index_table(node.input(1), {input.rank()});
  LITECHECK_TRY(order);
  const IndexList strides = strides_of(input.shape);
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
  const Result<IndexList> pads =
      read_index_table(node.input(1), {input.rank(), 2}, /*allow_int64=*/true);
  LITECHECK_TRY(pads);
  LITECHECK_REQUIRE(output.rank() == input.rank(), "the output differs in rank");
  const IndexList strides = strides_of(input.shape);
  AxisOffsets axes;
  for (size_t axis = 0; axis < input.shape.size(); ++axis) {
    const int64_t before = (*pads)[2 * axis];
    const int64_t after = (*pads)[2 * axis + 1];
    const int64_t added = output.shape[axis] - input.shape[axis];
    LITECHECK_REQUIRE(before >= 0 && after >= 0 && before <= added && after == added - before,
                      "padding axis {} by {} and {} does not give the output", axis, before, after);
    IndexList& offsets = axes.emplace_back(static_cast<size_t>(output.shape[axis]), kOutside);
    std::ranges::copy(evenly_spaced(input.shape[axis], 0, strides[axis]), offsets.begin() + before);
  }
  return bind_gather(node, std::move(axes), /*fill_operand=*/2);
}

Result<Eval> prepare_mirror_pad(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_moved(input, node.output()));
  const auto* options = node.options<schema::MirrorPadOptionsT>();
  using enum schema::MirrorPadMode;
  LITECHECK_REQUIRE(options != nullptr && (options->mode == REFLECT || options->mode == SYMMETRIC),
                    "the mode must be REFLECT or SYMMETRIC");
  LITECHECK_REQUIRE(input.count() > 0, "the input is empty");
  const Result<IndexList> pads =
      read_index_table(node.input(1), {input.rank(), 2}, /*allow_int64=*/true);
  LITECHECK_TRY(pads);
  // REFLECT does not repeat the element at the edge.
  const int64_t skipped = options->mode == REFLECT ? 1 : 0;
  IndexList extents(input.shape.begin(), input.shape.end());
  for (size_t i = 0; i < pads->size(); ++i) {
    LITECHECK_REQUIRE((*pads)[i] >= 0 && (*pads)[i] <= input.shape[i / 2] - skipped,
                      "a padding is negative, or more than there is to mirror");
    extents[i / 2] += (*pads)[i];
  }
  LITECHECK_TRY(check_extents(node.output(), extents));
  const IndexList strides = strides_of(input.shape);
  AxisOffsets axes;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    const int64_t before = (*pads)[2 * axis];
    const int64_t extent = input.shape[axis];
    const int64_t stride = strides[axis];
    IndexList& offsets =
        axes.emplace_back(evenly_spaced(before, (before - 1 + skipped) * stride, -stride));
    offsets.append_range(evenly_spaced(extent, 0, stride));
    offsets.append_range(
        evenly_spaced((*pads)[2 * axis + 1], (extent - 1 - skipped) * stride, -stride));
  }
  return bind_gather(node, std::move(axes));
}

Result<Eval> prepare_reverse(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_moved(input, node.output()));
  LITECHECK_TRY(check_shape(node.output(), input.shape));
  const Result<IndexList> named = read_index_vector(node.input(1));
  LITECHECK_TRY(named);
  const IndexList strides = strides_of(input.shape);
  AxisOffsets axes;
  for (size_t axis = 0; axis < strides.size(); ++axis)
    axes.push_back(evenly_spaced(input.shape[axis], 0, strides[axis]));
  std::vector<bool> is_used(axes.size());
  for (const int64_t stored : *named) {
    const Result<size_t> axis = resolve_axis(static_cast<int32_t>(stored), input);
    LITECHECK_TRY(axis);
    LITECHECK_REQUIRE(!is_used[*axis], "axis {} is named twice", *axis);
    is_used[*axis] = true;
    std::ranges::reverse(axes[*axis]);
  }
  return bind_gather(node, std::move(axes));
}

Result<Plan> plan_reshape(const Node& node, Rounding rounding) {
  LITECHECK_TRY(prepare_reshape(node, rounding));
  return plan_one_input(node);
}

Result<Plan> plan_transpose(const Node& node, Rounding rounding) {
  LITECHECK_TRY(prepare_transpose(node, rounding));
  Plan plan = plan_one_input(node);
  std::ranges::transform(to_integers(node.input(1)), plan.params.permutation, [&](int64_t axis) {
    return static_cast<int32_t>(resolve_axis(static_cast<int32_t>(axis), node.input(0)).value());
  });
  return plan;
}

Result<Plan> plan_pad(const Node& node, Rounding rounding) {
  LITECHECK_TRY(prepare_pad(node, rounding));
  Plan plan = plan_one_input(node);
  const IndexList pads = to_integers(node.input(1));
  for (size_t axis = 0; axis < pads.size() / 2; ++axis) {
    plan.params.pad_before[axis] = static_cast<int32_t>(pads[2 * axis]);
    plan.params.pad_after[axis] = static_cast<int32_t>(pads[2 * axis + 1]);
  }
  const Tensor fill{.type = node.output().type, .quantization = node.output().quantization};
  plan.params.second = tensor_of(&fill);
  if (node.has_input(2)) {
    plan.bindings.push_back({slot::kSecond, 2});
  } else {
    plan.made_second.resize(fill.byte_size());
    repeat_element(zero_element_of(fill).data(), fill.byte_size(), plan.made_second.data(),
                   fill.byte_size());
  }
  return plan;
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr OperandList kPadOperands{
      kDataOperand, kConstantIndices, {.role = Role::kData, .is_optional = true}};
  return {
      {OpCode::RESHAPE,
       {kDataOperand, {.role = Role::kIndices, .is_optional = true, .must_be_constant = true}},
       kNumericAndComplex,
       prepare_reshape,
       plan_reshape},
      {OpCode::TRANSPOSE, kDataAndIndices, kNumericAndComplex, prepare_transpose, plan_transpose},
      {OpCode::PAD, kPadOperands, kNumericTypes, prepare_pad, plan_pad},
      {OpCode::PADV2, kPadOperands, kNumericTypes, prepare_pad, plan_pad},
      {OpCode::MIRROR_PAD, kDataAndIndices, kNumericTypes, prepare_mirror_pad},
      {OpCode::REVERSE_V2, kDataAndIndices, kNumericTypes, prepare_reverse},
  };
}

}  // namespace litecheck::kernels::rearrange_ops
