#include "kernels/index_operands.h"

#include <utility>

#include "kernels/operands.h"

namespace litecheck::kernels {

Result<IndexList> read_index_table(const Tensor& tensor, const Shape& shape, bool allow_int64) {
  LITECHECK_REQUIRE(tensor.shape == shape, "an operand of indices has shape {}, not {}",
                    shape_text(tensor.shape), shape_text(shape));
  return read_indices(tensor, allow_int64);
}

Result<IndexList> read_index_vector(const Tensor& tensor, bool allow_int64) {
  LITECHECK_REQUIRE(tensor.rank() == 1, "an operand of indices must be a vector");
  return read_indices(tensor, allow_int64);
}

Result<int32_t> read_one_index(const Tensor& tensor, bool allow_int64) {
  const Result<IndexList> list = read_indices(tensor, allow_int64);
  LITECHECK_TRY(list);
  LITECHECK_REQUIRE(list->size() == 1 && std::in_range<int32_t>(list->front()),
                    "an axis or a depth must be one value within int32");
  return static_cast<int32_t>(list->front());
}

Status check_extents(const Tensor& output, const IndexList& expected) {
  LITECHECK_REQUIRE(std::ranges::equal(output.shape, expected),
                    "the output's shape {} is not the one that the operands give",
                    shape_text(output.shape));
  return {};
}

size_t size_between(const Shape& shape, size_t first, size_t last) {
  const auto extents = std::span(shape).first(std::min(last, shape.size())).subspan(first);
  return static_cast<size_t>(element_count(extents));
}

std::expected<size_t, std::string_view> LateIndices::locate(const Operands& operands, size_t tuple,
                                                            const Shape& extents) const {
  int64_t place = 0;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    const int64_t index = at(operands, tuple * extents.size() + axis);
    if (index < 0 || index >= extents[axis]) return std::unexpected("an index is out of range");
    place = place * extents[axis] + index;
  }
  return static_cast<size_t>(place);
}

Result<LateIndices> late_indices(const Node& node, size_t operand, TypeSet types) {
  const DataType type = node.input(operand).type;
  LITECHECK_REQUIRE(types.contains(type), "indices of type {} are not supported", type_name(type));
  return LateIndices{operand, type};
}

}  // namespace litecheck::kernels
