/* A float RELU that makes the mistake named by the macro or the variable PLANTED_FAULT, if any. */
#include <assert.h>
#include <litecheck/target.h>
#include <stdlib.h>
#include <string.h>

#ifndef PLANTED_FAULT
#define PLANTED_FAULT getenv("PLANTED_FAULT")
#endif
#ifndef PLANTED_OVER_READ
#define PLANTED_OVER_READ 0
#endif
#ifndef PLANTED_ALIGNMENT
#define PLANTED_ALIGNMENT 0
#endif
#ifndef PLANTED_IN_PLACE
#define PLANTED_IN_PLACE LITECHECK_IN_PLACE_NEVER
#endif

enum { kLanes = 4 };

static int has(const char* fault) {
  const char* planted = PLANTED_FAULT;
  return planted != NULL && strcmp(planted, fault) == 0;
}

static int32_t whole_vectors(int32_t count) { return (count + kLanes - 1) / kLanes * kLanes; }

static size_t scratch_bytes(const litecheck_params* p) {
  return sizeof(float) *
         (size_t)(has("short-scratch") ? p->input.count : whole_vectors(p->input.count));
}

/* Through scratch, in whole vectors. */
static const char* relu(const litecheck_params* p, const litecheck_buffers* b) {
  const int32_t count = p->input.count;
  const volatile float* input = b->input;
  float* scratch = b->scratch;
  float* output = b->output;
  if (has("caches-output")) {
    static litecheck_buffers cached;
    static int32_t cached_count;
    if (cached.input != b->input || cached_count != count) cached = *b;
    cached_count = count;
    output = cached.output;
  }
  if (has("refuses-odd") && count % 2 == 1) return "an odd count";
  if (has("traps") && count > 20) __builtin_trap();
  if (has("aligned-load")) input -= (uintptr_t)input % 16 / (16 / kLanes);
  if (has("clears-output-first")) memset(output, 0, sizeof(float) * (size_t)count);

  const int32_t loaded = has("loads-tail") ? whole_vectors(count) : count;
  for (int32_t i = 0; i < whole_vectors(count); ++i) {
    const float value = i < loaded ? input[i] : 0;
    scratch[i] = (has("stale-scratch") ? scratch[i] : 0) + (value > 0 ? value : 0);
    if (has("clamps-input") && i < count) ((float*)b->input)[i] = scratch[i];
    if (has("leaky") && value < 0) scratch[i] = value / 64;
  }

  int32_t stored = has("stores-tail") ? whole_vectors(count) : count;
  if (has("drops-tail")) stored = count / kLanes * kLanes;
  for (int32_t i = 0; i < stored; ++i) output[i] = scratch[i];
  if (has("stores-far")) output[count + 40] = 0;
  if (has("stores-and-refuses")) {
    output[count] = 0;
    return "too late";
  }
  if (has("overflows")) {
    volatile int32_t large = INT32_MAX;
    large += count;
    (void)large;
  }
  assert(!has("asserts"));
  if (has("stores-before") && count > 0) output[-1] = 0;
  return NULL;
}

static const litecheck_kernel kKernels[] = {{LITECHECK_RELU, LITECHECK_FLOAT32, relu, scratch_bytes,
                                             PLANTED_ALIGNMENT, PLANTED_OVER_READ,
                                             PLANTED_IN_PLACE}};
LITECHECK_KERNELS(kKernels);
