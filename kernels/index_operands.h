#pragma once

#include <vector>

#include "kernels/kernel.h"

// Operands of indices: those that Prepare reads, and those that Eval does.
namespace litecheck::kernels {

using IndexList = std::vector<int64_t>;

// As `read_indices`, of an operand of the given shape, of rank 1, and of one element.
Result<IndexList> read_index_table(const Tensor& tensor, const Shape& shape,
                                   bool allow_int64 = false);
Result<IndexList> read_index_vector(const Tensor& tensor, bool allow_int64 = false);
Result<int32_t> read_one_index(const Tensor& tensor, bool allow_int64 = false);

// As `check_shape`, for extents that may not fit int32.
Status check_extents(const Tensor& output, const IndexList& expected);

// The product of the extents from axis `first` up to `last`, or to the end.
size_t size_between(const Shape& shape, size_t first, size_t last = SIZE_MAX);

// An int16, int32 or int64 input whose values only Eval sees.
struct LateIndices {
  size_t operand;
  DataType type;

  [[nodiscard]] int64_t at(const Operands& operands, size_t index) const {
    if (type == DataType::INT32) return operands.input<int32_t>(operand)[index];
    if (type == DataType::INT64) return operands.input<int64_t>(operand)[index];
    return operands.input<int16_t>(operand)[index];
  }

  // Tuple number `tuple` has an index for each extent. Gives its place in row-major order.
  [[nodiscard]] std::expected<size_t, std::string_view> locate(const Operands& operands,
                                                               size_t tuple,
                                                               const Shape& extents) const;
};
Result<LateIndices> late_indices(const Node& node, size_t operand, TypeSet types);

inline constexpr TypeSet kWideIndexTypes{DataType::INT32, DataType::INT64};

}  // namespace litecheck::kernels
