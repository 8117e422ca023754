#pragma once

#include <algorithm>

#include "kernels/broadcast_walk.h"

namespace litecheck::kernels::simd {

// A broadcast as rows that are as long as they can be. Along a row, each operand either moves by
// one element or stands still.
struct Rows {
  // Visits the start of each row.
  Broadcast starts;
  litecheck_broadcast_axis row;
  // The axis just outside a short row, if one operand is the same row all along it and the other
  // goes on without a gap. It is not among `starts`.
  litecheck_broadcast_axis repeats{.extent = 1, .left_step = 0, .right_step = 0};
};

inline constexpr int32_t kShortRow = 64;

// The output must not be empty.
inline Rows rows_of(const Broadcast& broadcast) {
  Rows rows{broadcast, {.extent = 1, .left_step = 0, .right_step = 0}};
  litecheck_broadcast_axis& row = rows.row;
  for (size_t i = kMaxBroadcastRank; i-- > 0;) {
    litecheck_broadcast_axis& axis = rows.starts.axes[i];
    if (row.extent == 1) {
      row = axis;
    } else if (axis.left_step == row.left_step * row.extent &&
               axis.right_step == row.right_step * row.extent) {
      row.extent *= axis.extent;
    } else if (axis.extent > 1) {
      const bool is_repeated = row.left_step == 1 && row.right_step == 1 &&
                               std::min(axis.left_step, axis.right_step) == 0 &&
                               std::max(axis.left_step, axis.right_step) == row.extent;
      if (is_repeated && row.extent < kShortRow) std::swap(rows.repeats, axis);
      break;
    }
    axis.extent = 1;
  }
  return rows;
}

}  // namespace litecheck::kernels::simd
