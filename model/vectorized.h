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
