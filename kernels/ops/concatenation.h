#pragma once

#include "kernels/kernel.h"

namespace litecheck::kernels {

Result<Eval> reference_concatenation(const Node& node, Rounding rounding);

}  // namespace litecheck::kernels
