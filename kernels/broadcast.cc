#include "kernels/broadcast.h"

#include "kernels/fixed_point.h"

namespace litecheck::kernels {
namespace {

int32_t extent_from_end(const Shape& shape, size_t distance) {
  return distance < shape.size() ? shape[shape.size() - 1 - distance] : 1;
}

}  // namespace

Result<Shape> broadcast_shape(const Shape& left, const Shape& right) {
  Shape output(std::max(left.size(), right.size()));
  for (size_t distance = 0; distance < output.size(); ++distance) {
    const int32_t a = extent_from_end(left, distance);
    const int32_t b = extent_from_end(right, distance);
    LITECHECK_REQUIRE(a == b || a == 1 || b == 1, "the shapes {} and {} do not broadcast",
                      shape_text(left), shape_text(right));
    output[output.size() - 1 - distance] = a == 1 ? b : a;
  }
  return output;
}

Result<Broadcast> plan_broadcast(const Shape& left, const Shape& right, const Shape& output) {
  LITECHECK_REQUIRE(output.size() <= kMaxBroadcastRank, "rank {} is above {}", output.size(),
                    kMaxBroadcastRank);
  Broadcast plan{};
  int32_t left_step = 1;
  int32_t right_step = 1;
  for (size_t distance = 0; distance < kMaxBroadcastRank; ++distance) {
    const int32_t a = extent_from_end(left, distance);
    const int32_t b = extent_from_end(right, distance);
    plan.axes[kMaxBroadcastRank - 1 - distance] = {extent_from_end(output, distance),
                                                   a == 1 ? 0 : left_step, b == 1 ? 0 : right_step};
    // Only an empty operand, which is never read, has steps past int32.
    left_step = saturate_to_int32(int64_t{left_step} * a);
    right_step = saturate_to_int32(int64_t{right_step} * b);
  }
  return plan;
}

}  // namespace litecheck::kernels
