#pragma once

// Marks a function whose time goes into loops over arrays. It is built for AVX2 too, with all that
// it calls, and the loader picks one. No value changes, as nothing is fused or reordered.
// Clang cannot do this for a template, and sanitizers leave nothing to vectorize.
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__) && \
    !defined(__SANITIZE_ADDRESS__)
// In the other order, GCC 16 clones only one instance of a template.
#define LITECHECK_VECTORIZED [[gnu::flatten, gnu::target_clones("avx2", "default")]]
#else
#define LITECHECK_VECTORIZED
#endif

namespace litecheck {

// As std::min, std::max and std::clamp, whose references keep a loop from being vectorized. If
// either is NaN, the first stays.
[[gnu::always_inline]] inline double lesser(double a, double b) { return b < a ? b : a; }
[[gnu::always_inline]] inline double greater(double a, double b) { return a < b ? b : a; }
[[gnu::always_inline]] inline double kept_between(double value, double low, double high) {
  return lesser(greater(value, low), high);
}

}  // namespace litecheck
