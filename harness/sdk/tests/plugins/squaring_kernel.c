/* A float MUL whose path for x * x forgets the activation. */
#include <litecheck/target.h>
#include <math.h>

static const char* mul(const litecheck_params* p, const litecheck_buffers* b) {
  const float* left = b->input;
  const float* right = b->second;
  float* output = b->output;
  if (p->input.count != p->output.count || p->second.count != p->output.count) return "a broadcast";
  for (int32_t i = 0; i < p->output.count; ++i) {
    output[i] = left[i] * right[i];
    if (left != right) output[i] = fminf(fmaxf(output[i], p->clamp.real_min), p->clamp.real_max);
  }
  return NULL;
}

static const litecheck_kernel kKernels[] = {
    {LITECHECK_MUL, LITECHECK_FLOAT32, mul, NULL, 0, 0, LITECHECK_IN_PLACE_NEVER}};
LITECHECK_KERNELS(kKernels);
