#pragma once

#include <span>

#include "kernels/kernel.h"

namespace litecheck::kernels {

// Every built-in set; the first is "reference".
std::span<const KernelSet> kernel_sets();

}  // namespace litecheck::kernels
