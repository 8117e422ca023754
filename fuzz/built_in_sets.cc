#include "fuzz/target.h"

namespace litecheck::fuzz {

std::span<const kernels::KernelSet> sets_under_test() { return kernels::kernel_sets(); }

}  // namespace litecheck::fuzz
