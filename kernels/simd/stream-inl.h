// The loop for float work that is bound by memory.
#if defined(LITECHECK_SIMD_STREAM) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_STREAM
#undef LITECHECK_SIMD_STREAM
#else
#define LITECHECK_SIMD_STREAM
#endif

#include "kernels/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

// Applies `function` to the leading elements, and returns how many. Large tensors often lie just
// over whole pages apart, where a load seems to the processor to depend on the store before it. So
// a group's loads all come first.
template <typename Function, typename... Floats>
HWY_INLINE int64_t stream(const Function& function, int64_t count, float* output,
                          const Floats*... inputs) {
  constexpr int64_t kGroup = 4;
  constexpr int64_t kStep = kLanes<float>;
  if (count < (kGroup + 1) * kStep) return 0;
  // A store that spans two cache lines costs more than such a load, so the rest are aligned.
  store(function(load<float>(inputs)...), output);
  int64_t at =
      kStep - static_cast<int64_t>(reinterpret_cast<uintptr_t>(output) / sizeof(float) % kStep);
  for (; at + kGroup * kStep <= count; at += kGroup * kStep) {
    Vector<float> results[kGroup];
    for (int64_t i = 0; i < kGroup; ++i)
      results[i] = function(load<float>(inputs + at + i * kStep)...);
    for (int64_t i = 0; i < kGroup; ++i) store(results[i], output + at + i * kStep);
  }
  return at;
}

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
