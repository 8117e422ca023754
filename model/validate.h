#pragma once

#include <cstdint>

#include "model/model.h"
#include "model/result.h"

namespace litecheck {

inline constexpr size_t kMaxRank = 8;
// For each kind of table: tensors, operators, subgraphs, signatures, buffers, metadata entries.
inline constexpr size_t kMaxTableCount = 100'000;

struct Limits {
  // The declared sizes of all tensors together.
  uint64_t tensor_bytes = uint64_t{1} << 30;
};

// Checks rank and extents, and adds the tensor's declared size to `total_bytes`.
Status account_for(const Tensor& tensor, const Limits& limits, uint64_t& total_bytes);

// The rules that hold for any op: limits, indices in range, constants of the right size, and each
// tensor written once before it is read. What an op asks of its operands is not checked here.
Status validate(const Subgraph& graph, const Limits& limits = {});

}  // namespace litecheck
