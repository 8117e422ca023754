#include "fuzz/target.h"
#include "kernels/sets/kernel_sets.h"

namespace litecheck::fuzz {

std::span<const kernels::KernelSet> sets_under_test() { return kernels::kernel_sets(); }

}  // namespace litecheck::fuzz
