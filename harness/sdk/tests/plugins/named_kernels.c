/* A float RELU and its fast path, which traps if it is called outside its preconditions. The macro
 * PLANTED_FAULT names a mistake to make, if any. */
#include <litecheck/target.h>
#include <string.h>

#ifndef PLANTED_FAULT
#define PLANTED_FAULT ""
#endif
#ifndef FAST_WHEN
#define FAST_WHEN "elements % 16 = 0 and rank = 2"
#endif
#ifndef FAST_NAME
#define FAST_NAME "relu_x16"
#endif

static int has(const char* fault) { return strcmp(PLANTED_FAULT, fault) == 0; }

static void relu_up_to(int32_t count, float slope, const litecheck_buffers* b) {
  const float* input = b->input;
  for (int32_t i = 0; i < count; ++i)
    ((float*)b->output)[i] = input[i] > 0 ? input[i] : slope < 0 ? 0 : input[i] * slope;
}

static const char* relu_any(const litecheck_params* p, const litecheck_buffers* b) {
  relu_up_to(p->input.count, has("both-leak") ? 0.25f : -1, b);
  return p->kernel_index == 0 ? NULL : "the wrong index";
}

static const char* relu_x16(const litecheck_params* p, const litecheck_buffers* b) {
  if (p->input.count % 16 != 0 || p->input.rank != 2 || p->kernel_index != 1) __builtin_trap();
  if (has("refuses-all")) return "not today";
  relu_up_to(p->input.count, has("leaks") || has("both-leak") ? 0.25f : -1, b);
  return NULL;
}

static const litecheck_named_kernel kKernels[] = {
    {"relu_any", NULL, {.op = LITECHECK_RELU, .type = LITECHECK_FLOAT32, .run = relu_any}},
    {FAST_NAME, FAST_WHEN, {.op = LITECHECK_RELU, .type = LITECHECK_FLOAT32, .run = relu_x16}}};
LITECHECK_NAMED_KERNELS(kKernels);
