#pragma once

#include "kernels/broadcast_walk.h"
#include "model/result.h"
#include "model/tensor.h"

namespace litecheck::kernels {

// Shapes line up at their last axis; an extent of 1 stretches to the other one.
Result<Shape> broadcast_shape(const Shape& left, const Shape& right);

// `output` must be the broadcast shape of the two. Refuses a rank above the maximum.
Result<Broadcast> plan_broadcast(const Shape& left, const Shape& right, const Shape& output);

}  // namespace litecheck::kernels
