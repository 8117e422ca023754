#pragma once

#include "kernels/kernel.h"

namespace litecheck::kernels::simd {

// The ops that have vector kernels. Empty on a processor with none of the instruction sets.
std::span<const Kernel> kernels();

}  // namespace litecheck::kernels::simd
