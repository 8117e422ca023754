#pragma once

#include <litecheck/target.h>

#include <cstdint>

namespace litecheck::kernels {

inline constexpr size_t kMaxBroadcastRank = LITECHECK_BROADCAST_RANK;

using Broadcast = litecheck_broadcast;

// Calls `visit(left_index, right_index)` for each output element, in the order of storage.
template <size_t kAxis = 0, typename Visit>
void for_each_pair(const Broadcast& plan, Visit&& visit, int64_t left = 0, int64_t right = 0) {
  if constexpr (kAxis == kMaxBroadcastRank) {
    visit(left, right);
  } else {
    const litecheck_broadcast_axis axis = plan.axes[kAxis];
    for (int64_t i = 0; i < axis.extent; ++i) {
      for_each_pair<kAxis + 1>(plan, visit, left + i * axis.left_step, right + i * axis.right_step);
    }
  }
}

}  // namespace litecheck::kernels
