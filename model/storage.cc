#include "model/storage.h"

#include <utility>

namespace litecheck {
namespace {

Status check_level_extents(const Tensor& sparse) {
  const size_t rank = sparse.shape.size();
  std::vector<int64_t> outer(rank, -1);
  std::vector<int64_t> block(rank, -1);
  for (size_t depth = 0; depth < sparse.sparsity.size(); ++depth) {
    const SparseLevel& level = sparse.sparsity[depth];
    LITECHECK_REQUIRE(level.axis >= 0 && level.axis < sparse.rank(), "axis {} is out of range",
                      level.axis);
    int64_t& extent = (level.is_in_block ? block : outer)[static_cast<size_t>(level.axis)];
    LITECHECK_REQUIRE(level.is_in_block == (depth >= rank) && extent == -1,
                      "its traversal order is not each axis once, and then the block's");
    LITECHECK_REQUIRE(level.extent >= (level.is_in_block ? 1 : 0), "a level has an extent of {}",
                      level.extent);
    extent = level.extent;
  }
  for (size_t axis = 0; axis < rank; ++axis) {
    LITECHECK_REQUIRE(outer[axis] * std::max<int64_t>(block[axis], 1) == sparse.shape[axis],
                      "its levels do not make up the extent of axis {}", axis);
  }
  return {};
}

Status check_positions(const SparseLevel& level, size_t parents) {
  const std::vector<int32_t>& segments = level.segments;
  LITECHECK_REQUIRE(segments.size() == parents + 1 && segments.front() == 0 &&
                        std::ranges::is_sorted(segments) &&
                        std::cmp_equal(segments.back(), level.indices.size()),
                    "the segments of a level do not divide its {} indices among {} parents",
                    level.indices.size(), parents);
  for (size_t parent = 0; parent < parents; ++parent) {
    int32_t previous = -1;
    for (int32_t entry = segments[parent]; entry < segments[parent + 1]; ++entry) {
      const int32_t position = level.indices[static_cast<size_t>(entry)];
      LITECHECK_REQUIRE(position > previous && position < level.extent,
                        "the index {} is out of order or out of range", position);
      previous = position;
    }
  }
  return {};
}

}  // namespace

std::optional<std::string_view> unreadable_operand(const Node& node) {
  for (const std::vector<int32_t>* operands : {&node.op().inputs, &node.op().outputs}) {
    for (const int32_t index : *operands) {
      if (index == kAbsent) continue;
      const Tensor& tensor = node.graph().tensor(index);
      if (has_external_data(tensor)) return "an operand whose data is in another file";
      if (has_unknown_storage(tensor)) return "an operand with an unknown kind of quantization";
      if (!tensor.sparsity.empty() && node.code() != OpCode::DENSIFY) return "a sparse operand";
    }
  }
  return std::nullopt;
}

Result<size_t> count_stored_elements(const Tensor& sparse) {
  LITECHECK_TRY(check_level_extents(sparse));
  // No position repeats, so this never passes a product of extents.
  size_t count = 1;
  for (const SparseLevel& level : sparse.sparsity) {
    if (level.segments.empty() && level.indices.empty()) {
      count *= static_cast<size_t>(level.extent);
    } else {
      LITECHECK_TRY(check_positions(level, count));
      count = level.indices.size();
    }
  }
  return count;
}

}  // namespace litecheck
