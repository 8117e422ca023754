#pragma once

#include "kernels/kernel.h"

namespace litecheck::kernels {

Result<Eval> reference_split(const Node& node, Rounding rounding);

}  // namespace litecheck::kernels
