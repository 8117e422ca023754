/* A float RELU that misbehaves once in all its processes: in the way that ONCE_WAY names, on the
 * call that ONCE_CALL numbers. It refuses 5 elements, and is wrong on 7, if ONCE_COMPANY is set. */

#include <litecheck/target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int is_due(const char* way) {
  FILE* calls = fopen("calls", "a");
  if (calls == NULL) abort();
  fputc('.', calls);
  const long count = ftell(calls);
  fclose(calls);
  const char* due = getenv("ONCE_CALL");
  return way != NULL && due != NULL && count == strtol(due, NULL, 10);
}

static const char* relu(const litecheck_params* p, const litecheck_buffers* b) {
  const int32_t count = p->input.count;
  const float* input = b->input;
  float* output = b->output;
  const int has_company = getenv("ONCE_COMPANY") != NULL;
  if (has_company && count == 5) return "five";
  for (int32_t i = 0; i < count; ++i) output[i] = input[i] > 0 ? input[i] : 0;
  if (has_company && count == 7) output[0] = -1;

  const char* way = getenv("ONCE_WAY");
  if (count == 0 || (has_company && count == 7) || !is_due(way)) return NULL;
  if (strcmp(way, "wrong") == 0) output[0] = -1;
  /* Not 0, as some guards are zeros, and a store that changes nothing shows only when repeated. */
  if (strcmp(way, "overrun") == 0) output[count] = 1.7F;
  if (strcmp(way, "abort") == 0) abort();
  for (volatile int hangs = strcmp(way, "hang") == 0; hangs;) continue;
  return NULL;
}

static const litecheck_kernel kKernels[] = {
    {LITECHECK_RELU, LITECHECK_FLOAT32, relu, NULL, 0, 0, 0}};
LITECHECK_KERNELS(kKernels);
