#pragma once

// Tensors whose bytes are not simply their elements in row-major order.

#include <optional>
#include <string_view>

#include "model/node.h"
#include "model/result.h"

namespace litecheck {

// As `Quantization::block_size`, it marks a tensor whose values litecheck cannot know: its
// quantization is of an unknown kind, or it is a constant with no data, as that is in another file.
inline constexpr int32_t kUnknownStorage = -1;

inline bool has_unknown_storage(const Tensor& tensor) {
  return tensor.quantization.block_size == kUnknownStorage;
}

inline bool has_external_data(const Tensor& tensor) {
  return has_unknown_storage(tensor) && tensor.is_constant && tensor.data.empty();
}

// What keeps an op from taking the node's operands as arrays, if anything does. Only DENSIFY reads
// a sparse tensor.
std::optional<std::string_view> unreadable_operand(const Node& node);

// How many elements a sparse tensor stores, if its levels are sound: one for each axis, then at
// most one more for each inside a block, with extents that make up the shape and with positions
// that rise and are in range. Its shape must be within the limits.
Result<size_t> count_stored_elements(const Tensor& sparse);

}  // namespace litecheck
