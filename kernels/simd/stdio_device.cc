// The vector kernels as a device on standard input and output, for `--target exec:`. This is how a
// build for another processor is checked, with none of the harness cross-compiled.
#include <cstdio>
#include <string_view>
#include <vector>

#include "kernels/simd/routine.h"

namespace litecheck::kernels::simd {
namespace {

Rounding chosen_rounding = Rounding::kDouble;

const char* run(const Params* params, const Buffers* buffers) {
  const Routine routine = find_routine(*params);
  if (routine.run == nullptr) return "the window is too large";
  if (routine.pack != nullptr) routine.pack(*params, *buffers, chosen_rounding);
  return routine.run(*params, *buffers, chosen_rounding);
}

size_t scratch_bytes(const Params* params) { return find_routine(*params).scratch_bytes; }

std::vector<litecheck_kernel> list_kernels() {
  std::vector<litecheck_kernel> kernels;
  for (const litecheck_op op : kOps) {
    for (const litecheck_type type :
         {LITECHECK_FLOAT32, LITECHECK_UINT8, LITECHECK_INT8, LITECHECK_INT16, LITECHECK_INT32}) {
      if (op == LITECHECK_L2_POOL_2D && type != LITECHECK_FLOAT32) continue;
      if (op != LITECHECK_DIV && type == LITECHECK_INT32) continue;
      kernels.push_back({op, type, run, scratch_bytes, 0, 0, LITECHECK_IN_PLACE_NEVER});
    }
  }
  return kernels;
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the device reads a global.
const std::vector<litecheck_kernel> kKernels = list_kernels();

}  // namespace
}  // namespace litecheck::kernels::simd

namespace simd = litecheck::kernels::simd;

const litecheck_target litecheck_plugin = {LITECHECK_ABI_VERSION, simd::kKernels.data(),
                                           simd::kKernels.size(), nullptr, nullptr};

int litecheck_read(void* bytes, size_t count) {
  std::fflush(stdout);
  return std::fread(bytes, 1, count, stdin) == count ? 1 : 0;
}

void litecheck_write(const void* bytes, size_t count) { std::fwrite(bytes, 1, count, stdout); }

// The argument `single` chooses that rounding.
int main(int count, char** words) {
  if (count > 1 && std::string_view(words[1]) == "single")
    simd::chosen_rounding = litecheck::kernels::Rounding::kSingle;
  std::vector<char> memory(size_t{16} << 20);
  litecheck_device_serve(memory.data(), memory.size());
}
