#pragma once

#include "kernels/broadcast_walk.h"

namespace litecheck::kernels::simd {

// A broadcast as rows that are as long as they can be. Along a row, each operand either moves by
// one element or stands still.
struct Rows {
  // Visits the start of each row.
  Broadcast starts;
  litecheck_broadcast_axis row;
};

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
      break;
    }
    axis.extent = 1;
  }
  return rows;
}

}  // namespace litecheck::kernels::simd
