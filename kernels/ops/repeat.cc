#include "kernels/gather.h"
#include "kernels/index_operands.h"
#include "kernels/operands.h"

// Ops that fill their output with copies of a value or of a tensor.
namespace litecheck::kernels::repeat_ops {
namespace {

Result<Eval> prepare_fill(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_moved(node.input(1), node.output()));
  LITECHECK_REQUIRE(node.input(1).rank() == 0, "the value must be a scalar");
  const Result<IndexList> extents = read_index_vector(node.input(0), /*allow_int64=*/true);
  LITECHECK_TRY(extents);
  LITECHECK_TRY(check_extents(node.output(), *extents));
  return bind_fill(node, 1);
}

Result<Eval> prepare_zeros_like(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  LITECHECK_TRY(check_shape(node.output(), node.input(0).shape));
  return bind_fill(node);
}

// Each axis of the output is a whole number of copies of the same axis of `shape`.
Result<Eval> bind_copies(const Node& node, const Shape& shape) {
  if (node.output().count() == 0) return bind_fill(node);
  const IndexList strides = strides_of(shape);
  AxisOffsets axes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    axes.push_back(evenly_spaced(node.output().shape[axis] / shape[axis], 0, 0));
    axes.push_back(evenly_spaced(shape[axis], 0, strides[axis]));
  }
  return bind_gather(node, std::move(axes));
}

Result<Eval> prepare_broadcast_to(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  const Result<IndexList> extents = read_index_vector(node.input(1), /*allow_int64=*/true);
  LITECHECK_TRY(extents);
  LITECHECK_TRY(check_extents(node.output(), *extents));
  Shape shape = node.input(0).shape;
  LITECHECK_REQUIRE(shape.size() <= extents->size(), "the input has more axes than the output");
  shape.insert(shape.begin(), extents->size() - shape.size(), 1);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    LITECHECK_REQUIRE(shape[axis] == 1 || shape[axis] == (*extents)[axis],
                      "the input does not broadcast along axis {}", axis);
  }
  return bind_copies(node, shape);
}

Result<Eval> prepare_tile(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_moved(input, node.output()));
  Result<IndexList> extents = read_index_table(node.input(1), {input.rank()}, /*allow_int64=*/true);
  LITECHECK_TRY(extents);
  for (size_t axis = 0; axis < input.shape.size(); ++axis) {
    int64_t& multiple = (*extents)[axis];
    LITECHECK_REQUIRE(multiple >= 0 && multiple <= INT32_MAX,
                      "a multiple is negative, or past int32");
    multiple *= input.shape[axis];
  }
  LITECHECK_TRY(check_extents(node.output(), *extents));
  return bind_copies(node, input.shape);
}

}  // namespace

std::vector<Kernel> rows() {
  using enum DataType;
  return {
      {OpCode::FILL, {kConstantIndices, kDataOperand}, kNumericTypes, prepare_fill},
      {OpCode::ZEROS_LIKE, kOneInput, kNumericTypes - TypeSet{UINT8, INT16, BOOL},
       prepare_zeros_like},
      {OpCode::BROADCAST_TO, kDataAndIndices, kNumericTypes, prepare_broadcast_to},
      {OpCode::TILE, kDataAndIndices, kNumericTypes, prepare_tile},
  };
}

}  // namespace litecheck::kernels::repeat_ops
