#pragma once

#include <litecheck/target.h>

#include <array>

#include "kernels/rounding.h"

// The vector kernels as kernel-level calls. They need only Highway's headers and the standard
// library, so they also build alone for another processor.
namespace litecheck::kernels::simd {

using Params = litecheck_params;
using Buffers = litecheck_buffers;

inline constexpr std::array kOps{
    LITECHECK_AVERAGE_POOL_2D, LITECHECK_DEPTHWISE_CONV_2D, LITECHECK_DIV,
    LITECHECK_L2_POOL_2D,      LITECHECK_MAX_POOL_2D,       LITECHECK_RELU,
    LITECHECK_RELU6,           LITECHECK_RELU_N1_TO_1};

struct Routine {
  // Returns null when done, or why it refuses the input's values. Touches no byte outside the
  // buffers, which need only the alignment of their elements.
  const char* (*run)(const Params& params, const Buffers& buffers, Rounding rounding) = nullptr;
  size_t scratch_bytes = 0;
  // If not null, puts the filter, the bias and the multipliers into the scratch, where `run` takes
  // them from. Once is enough while they stay the same and the scratch keeps its place in a cache
  // line.
  void (*pack)(const Params& params, const Buffers& buffers, Rounding rounding) = nullptr;
};

inline constexpr int64_t kCacheLine = 64;

// Routines use their scratch from its first cache line on.
constexpr size_t scratch_for(int64_t bytes) { return static_cast<size_t>(bytes + kCacheLine - 1); }

template <typename T>
T* in_scratch(const Buffers& buffers, int64_t offset) {
  const uintptr_t gap = -reinterpret_cast<uintptr_t>(buffers.scratch) % kCacheLine;
  return reinterpret_cast<T*>(static_cast<char*>(buffers.scratch) + gap + offset);
}

// For valid params, in the best instruction set at hand. `run` is null if there is no such set, if
// the op is not one of kOps, or if a window is so large that its sum or its scratch might not fit.
Routine find_routine(const Params& params);

// The set that `find_routine` uses, such as "AVX2"; null if there is none.
const char* instruction_set();

}  // namespace litecheck::kernels::simd
