#pragma once

#include "model/random.h"
#include "model/tensor.h"

namespace litecheck::cases {

// Moves some elements onto the real value that they are compared with, or next to it: values that
// are drawn apart would hardly ever tie. Both have data of one type, and broadcast to `shape`.
void bring_together(Tensor& left, Tensor& right, const Shape& shape, Random& random);

}  // namespace litecheck::cases
