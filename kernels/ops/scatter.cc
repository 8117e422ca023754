#include "kernels/gather.h"
#include "kernels/index_operands.h"
#include "kernels/operands.h"

// Ops that write at indices that come with the data.
namespace litecheck::kernels::scatter_ops {
namespace {

using enum DataType;

Result<Eval> prepare_one_hot(const Node& node, Rounding /*rounding*/) {
  const Tensor& output = node.output();
  const Result<LateIndices> indices = late_indices(node, 0, kWideIndexTypes);
  LITECHECK_TRY(indices);
  const Result<int32_t> depth = read_one_index(node.input(1));
  LITECHECK_TRY(depth);
  for (const Tensor* value : {&node.input(2), &node.input(3)}) {
    LITECHECK_TRY(check_moved(*value, output));
    LITECHECK_REQUIRE(value->count() == 1, "on and off must be one value each");
  }
  Shape shape = node.input(0).shape;
  const int32_t stored = node.options_or_defaults<schema::OneHotOptionsT>().axis;
  LITECHECK_REQUIRE(stored >= -1 && stored <= std::ssize(shape), "axis {} is out of range", stored);
  const size_t axis = stored == -1 ? shape.size() : static_cast<size_t>(stored);
  const size_t inner = size_between(shape, axis);
  shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), *depth);
  LITECHECK_TRY(check_shape(output, shape));
  return
      [indices = *indices, depth = static_cast<size_t>(*depth), inner,
       count = node.input(0).count(), size = element_size(output.type)](const Operands& operands) {
        auto* values = operands.output<uint8_t>();
        repeat_element(operands.input<void>(3), size, values, count * depth * size);
        for (size_t i = 0; i < count; ++i) {
          // An index that is negative or too large has no place, and is no error.
          const auto hot = static_cast<size_t>(indices.at(operands, i));
          if (hot >= depth) continue;
          std::copy_n(operands.input<uint8_t>(2), size,
                      values + ((i / inner * depth + hot) * inner + i % inner) * size);
        }
        return EvalStatus{};
      };
}

Result<Eval> prepare_dynamic_update_slice(const Node& node, Rounding /*rounding*/) {
  const Tensor& whole = node.input(0);
  const Tensor& update = node.input(1);
  LITECHECK_TRY(check_moved(whole, node.output()));
  LITECHECK_TRY(check_moved(update, node.output()));
  LITECHECK_TRY(check_shape(node.output(), whole.shape));
  const Result<LateIndices> starts = late_indices(node, 2, kWideIndexTypes);
  LITECHECK_TRY(starts);
  LITECHECK_REQUIRE(node.input(2).shape == Shape{whole.rank()}, "it needs a start for each axis");
  LITECHECK_REQUIRE(std::ranges::equal(update.shape, whole.shape, std::less_equal{}),
                    "the update does not fit into the operand");
  const IndexList strides = strides_of(whole.shape);
  IndexList last_starts;
  AxisOffsets rows;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    last_starts.push_back(whole.shape[axis] - update.shape[axis]);
    if (axis + 1 < strides.size())
      rows.push_back(evenly_spaced(update.shape[axis], 0, strides[axis]));
  }
  const size_t size = element_size(whole.type);
  const size_t row_bytes = size_between(update.shape, rows.size()) * size;
  return [starts = *starts, strides, last_starts, rows = std::move(rows), size, row_bytes,
          copy = bind_copy(node)](const Operands& operands) {
    const EvalStatus status = copy(operands);
    if (row_bytes == 0) return status;
    int64_t corner = 0;
    for (size_t axis = 0; axis < strides.size(); ++axis)
      corner +=
          std::clamp<int64_t>(starts.at(operands, axis), 0, last_starts[axis]) * strides[axis];
    const auto* row = operands.input<uint8_t>(1);
    for_each_offset(rows, [&](int64_t offset) {
      std::copy_n(row, row_bytes,
                  operands.output<uint8_t>() + static_cast<size_t>(corner + offset) * size);
      row += row_bytes;
    });
    return status;
  };
}

// Integers are taken as unsigned, so that their sums wrap.
template <typename T, typename Add = std::plus<>>
void add_slice(const void* updates, void* sums, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    T& sum = static_cast<T*>(sums)[i];
    sum = static_cast<T>(Add{}(sum, static_cast<const T*>(updates)[i]));
  }
}

Result<Eval> prepare_scatter_nd(const Node& node, Rounding /*rounding*/) {
  const Tensor& output = node.output();
  LITECHECK_TRY(check_moved(node.input(1), output));
  LITECHECK_REQUIRE(zero_point_of(output) == 0, "the zero point must be 0");
  const Result<LateIndices> indices = late_indices(node, 0, {INT32});
  LITECHECK_TRY(indices);
  const Result<IndexList> extents = read_index_vector(node.input(2));
  LITECHECK_TRY(extents);
  LITECHECK_TRY(check_extents(output, *extents));
  Shape shape = node.input(0).shape;
  LITECHECK_REQUIRE(!shape.empty() && shape.back() >= 1 && shape.back() <= output.rank(),
                    "the last axis of the indices must hold a position in the output");
  const auto depth = static_cast<size_t>(shape.back());
  shape.pop_back();
  const size_t tuples = size_between(shape, 0);
  shape.append_range(std::span(output.shape).subspan(depth));
  LITECHECK_REQUIRE(!shape.empty() && node.input(1).shape == shape,
                    "the updates must be a slice for each position, and no scalar");
  const auto add = output.type == FLOAT32 ? add_slice<float>
                   : output.type == BOOL  ? add_slice<uint8_t, std::logical_or<>>
                   : output.type == INT64 ? add_slice<uint64_t>
                   : output.type == INT32 ? add_slice<uint32_t>
                                          : add_slice<uint8_t>;
  return
      [indices = *indices, indexed = Shape(std::from_range, std::span(output.shape).first(depth)),
       tuples, slice = size_between(output.shape, depth), size = element_size(output.type), add,
       clear = bind_fill(node)](const Operands& operands) -> EvalStatus {
        const EvalStatus status = clear(operands);
        for (size_t tuple = 0; tuple < tuples; ++tuple) {
          const auto place = indices.locate(operands, tuple, indexed);
          LITECHECK_TRY(place);
          add(operands.input<uint8_t>(1) + tuple * slice * size,
              operands.output<uint8_t>() + *place * slice * size, slice);
        }
        return status;
      };
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr Operand kPositions{Role::kIndices};
  return {
      {OpCode::ONE_HOT,
       {kPositions, kConstantIndices, kDataOperand, kDataOperand},
       kNumericTypes,
       prepare_one_hot},
      {OpCode::DYNAMIC_UPDATE_SLICE,
       {kDataOperand, kDataOperand, kPositions},
       kNumericTypes,
       prepare_dynamic_update_slice},
      {OpCode::SCATTER_ND,
       {kPositions, kDataOperand, kConstantIndices},
       {FLOAT32, UINT8, INT8, INT32, INT64, BOOL},
       prepare_scatter_nd},
  };
}

}  // namespace litecheck::kernels::scatter_ops
