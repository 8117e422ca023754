#include "kernels/sets/kernel_sets.h"

#include "kernels/simd/kernels.h"

namespace litecheck::kernels {

std::span<const KernelSet> kernel_sets() {
  static const std::array kSets{reference_kernels(),
                                KernelSet{"simd", simd::kernels(), &reference_kernels()}};
  return kSets;
}

}  // namespace litecheck::kernels
