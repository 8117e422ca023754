/* A float RELU that logs each call, so that coverage counts can be held against the log. Its third
 * call in a process ends as the variable PLANTED_FAULT says. */
#include <litecheck/target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int has(const char* fault) {
  const char* planted = getenv("PLANTED_FAULT");
  return planted != NULL && strcmp(planted, fault) == 0;
}

static void log_call(void) {
  FILE* log = fopen("calls.log", "a");
  if (log == NULL) abort();
  fputc('\n', log);
  fclose(log);
}

/* NOLINTNEXTLINE(misc-no-recursion): it is to overflow the stack. */
static int descend(const volatile char* above) {
  const volatile char frame[1024] = {*above};
  return has("recurses") ? descend(frame) + frame[0] : 0;
}

static void end(const litecheck_params* p, const litecheck_buffers* b) {
  volatile int32_t large = INT32_MAX;
  volatile char local[4] = {0};
  if (has("aborts")) abort();
  if (has("traps")) __builtin_trap();
  if (has("strays")) ((volatile float*)b->output)[-4096] = 0;
  if (has("stores-tail")) ((float*)b->output)[p->input.count] = 1234;
  if (has("overflows")) large += large;
  if (has("reads-past-a-local")) descend(local + large % 9 + 3);
  if (has("recurses")) descend(local);
  while (has("hangs")) large = 0;
}

static const char* relu(const litecheck_params* p, const litecheck_buffers* b) {
  static int calls;
  log_call();
  if (++calls == 3) end(p, b);
  for (int32_t i = 0; i < p->input.count; ++i) {
    const float value = ((const float*)b->input)[i];
    ((float*)b->output)[i] = value > 0 ? value : 0;
  }
  return NULL;
}

static const litecheck_kernel kKernels[] = {
    {.op = LITECHECK_RELU, .type = LITECHECK_FLOAT32, .run = relu}};
LITECHECK_KERNELS(kKernels);
