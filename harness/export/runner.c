/* The part of an exported test that runs its cases. `litecheck export` puts the header in place of
 * the line that includes it, and the cases in place of the line that asks for them. */
#include <litecheck/target.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define LCT_HAS_ASAN
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define LCT_HAS_ASAN
#endif
#ifdef LCT_HAS_ASAN
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

/* For a kernel's scratch or a runtime's arena, on top of the largest case. */
#ifndef LITECHECK_SPARE_BYTES
#define LITECHECK_SPARE_BYTES (256 * 1024)
#endif
#ifndef LITECHECK_PRINTF
#define LITECHECK_PRINTF printf
#endif
#ifndef LITECHECK_MAIN
#define LITECHECK_MAIN main
#endif

/* Element i must lie in [low[i], high[i]]. Both have the output's type. */
typedef struct lct_output {
  int32_t type;
  size_t count;
  size_t rank;
  int32_t shape[LITECHECK_MAX_RANK];
  const void* low;
  const void* high;
} lct_output;

typedef enum lct_duty { LCT_MATCH, LCT_SURVIVE, LCT_REFUSE } lct_duty;
enum {
  LCT_INPUTS = 6,
  LCT_OUTPUT = 6,
  LCT_SCRATCH = 7,
  LCT_BUFFERS = 8,
  LCT_GUARD = 64,
  LCT_FAR_GUARD = 512
};

typedef struct lct_case {
  const char* name;
  lct_duty duty;
  const lct_output* outputs;
  size_t output_count;
  /* For a kernel; NULL where there is no such call. In the order of litecheck_buffers. */
  const litecheck_params* params;
  litecheck_bytes operands[LCT_INPUTS];
  /* Each buffer's offset from a multiple of 64; 64 makes it end at one. */
  uint8_t places[LCT_BUFFERS];
  uint8_t in_place;
  /* For a runtime; empty if the model was left out. */
  litecheck_bytes model;
  const litecheck_bytes* inputs;
  size_t input_count;
  size_t tensor_bytes;
  size_t tensor_count;
} lct_case;

/* LITECHECK_CASES */

typedef enum lct_verdict { LCT_PASSED, LCT_FAILED, LCT_NOT_RUN } lct_verdict;

static uint8_t lct_memory[LCT_LARGEST_CASE_BYTES + LITECHECK_SPARE_BYTES];

static size_t lct_element_size(int32_t type) {
  if (type == LITECHECK_INT8 || type == LITECHECK_UINT8) return 1;
  if (type == LITECHECK_INT16) return 2;
  return type == LITECHECK_INT64 ? 8 : 4;
}

static double lct_value(int32_t type, const void* values, size_t i) {
  if (type == LITECHECK_FLOAT32) return ((const float*)values)[i];
  if (type == LITECHECK_UINT8) return ((const uint8_t*)values)[i];
  if (type == LITECHECK_INT8) return ((const int8_t*)values)[i];
  if (type == LITECHECK_INT16) return ((const int16_t*)values)[i];
  if (type == LITECHECK_INT32) return ((const int32_t*)values)[i];
  return (double)((const int64_t*)values)[i];
}

static lct_verdict lct_say(lct_verdict verdict, const lct_case* test, const char* what) {
  LITECHECK_PRINTF("%s %s: %s\n", verdict == LCT_FAILED ? "FAIL" : "not run", test->name, what);
  return verdict;
}

/* Of the outputs of the latest call. */
static uint32_t lct_digest;

static lct_verdict lct_judge(const lct_case* test, size_t index, const void* values) {
  const lct_output* output = &test->outputs[index];
  for (size_t i = 0; i < output->count * lct_element_size(output->type); ++i) {
    lct_digest = (lct_digest ^ ((const uint8_t*)values)[i]) * 16777619u;
  }
  for (size_t i = 0; i < output->count; ++i) {
    const double got = lct_value(output->type, values, i);
    const double low = lct_value(output->type, output->low, i);
    const double high = lct_value(output->type, output->high, i);
    if (got >= low && got <= high) continue;
    LITECHECK_PRINTF("FAIL %s: output %lu element %lu: got %.9g, allowed %.9g..%.9g\n", test->name,
                     (unsigned long)index, (unsigned long)i, got, low, high);
    return LCT_FAILED;
  }
  return LCT_PASSED;
}

static uint8_t* lct_align(uint8_t* address, size_t alignment) {
  return address + (size_t)(0 - (uintptr_t)address) % alignment;
}

static int lct_is_filled(const uint8_t* from, const uint8_t* to, uint8_t fill) {
  for (; from < to; ++from) {
    if (*from != fill) return 0;
  }
  return 1;
}

/* Gives each buffer of some size an address between guards. Returns the end of the last one. */
static uint8_t* lct_place(const lct_case* test, const litecheck_kernel* kernel, int is_moved,
                          const size_t* sizes, uint8_t** at) {
  const litecheck_params* p = test->params;
  const size_t elements[LCT_BUFFERS] = {lct_element_size(p->input.type),
                                        lct_element_size(p->second.type),
                                        lct_element_size(p->bias.type),
                                        4,
                                        4,
                                        4,
                                        lct_element_size(p->output.type),
                                        8};
  uint8_t* next = lct_memory;
  for (int i = 0; i < LCT_BUFFERS; ++i) {
    const size_t alignment = kernel->alignment > elements[i] ? kernel->alignment : elements[i];
    const size_t reach = sizes[i] + kernel->over_read;
    size_t offset = is_moved ? test->places[i] : 0;
    if (offset == LCT_GUARD) offset = (0 - reach) % LCT_GUARD;
    const size_t left = (size_t)(lct_memory + sizeof lct_memory - next);
    if (reach > left || left - reach < 2 * LCT_GUARD + LCT_FAR_GUARD + LITECHECK_MAX_ALIGNMENT)
      return NULL;
    at[i] = lct_align(next + LCT_GUARD, alignment > LCT_GUARD ? alignment : LCT_GUARD) +
            offset / alignment * alignment;
    next = at[i] + reach + LCT_FAR_GUARD;
  }
  return next;
}

static lct_verdict lct_call_kernel(const lct_case* test, const litecheck_kernel* kernel,
                                   int is_moved, uint8_t fill) {
  const litecheck_params* p = test->params;
  const int is_in_place =
      kernel->in_place == LITECHECK_IN_PLACE_MUST ||
      (kernel->in_place == LITECHECK_IN_PLACE_MAY && is_moved && test->in_place);
  size_t sizes[LCT_BUFFERS];
  uint8_t* at[LCT_BUFFERS];
  for (int i = 0; i < LCT_INPUTS; ++i) sizes[i] = test->operands[i].size;
  sizes[LCT_OUTPUT] = (size_t)p->output.count * lct_element_size(p->output.type);
  sizes[LCT_SCRATCH] = kernel->scratch_bytes != NULL ? kernel->scratch_bytes(p) : 0;
  if (is_in_place && sizes[LCT_OUTPUT] > sizes[0]) sizes[0] = sizes[LCT_OUTPUT];
  const uint8_t* end = lct_place(test, kernel, is_moved, sizes, at);
  if (end == NULL) return lct_say(LCT_FAILED, test, "raise LITECHECK_SPARE_BYTES");

  memset(lct_memory, fill, (size_t)(end - lct_memory));
  ASAN_POISON_MEMORY_REGION(lct_memory, sizeof lct_memory);
  void* given[LCT_BUFFERS];
  for (int i = 0; i < LCT_BUFFERS; ++i) {
    ASAN_UNPOISON_MEMORY_REGION(at[i], sizes[i] + kernel->over_read);
    if (i < LCT_INPUTS && test->operands[i].size > 0) {
      memcpy(at[i], test->operands[i].data, test->operands[i].size);
    }
    given[i] = sizes[i] > 0 || i == 0 || i == LCT_OUTPUT ? at[i] : NULL;
  }
  if (is_in_place) {
    given[LCT_OUTPUT] = at[0];
  } else if (sizes[1] > 0 && test->operands[1].data == test->operands[0].data) {
    given[1] = at[0]; /* One tensor is both operands. */
  }
  const litecheck_buffers buffers = {given[0], given[1], given[2], given[3],
                                     given[4], given[5], given[6], given[7]};
  const char* refusal = kernel->run(p, &buffers);
  ASAN_UNPOISON_MEMORY_REGION(lct_memory, sizeof lct_memory);

  for (int i = 0; i < LCT_BUFFERS; ++i) {
    if (!lct_is_filled(i == 0 ? lct_memory : at[i], at[i], fill) ||
        !lct_is_filled(at[i] + sizes[i], i + 1 < LCT_BUFFERS ? at[i + 1] : end, fill)) {
      return lct_say(LCT_FAILED, test, "it wrote outside its buffers");
    }
  }
  for (int i = is_in_place; i < LCT_INPUTS; ++i) {
    if (sizes[i] > 0 && memcmp(at[i], test->operands[i].data, sizes[i]) != 0) {
      return lct_say(LCT_FAILED, test, "it wrote to an input");
    }
  }
  if (test->duty != LCT_MATCH) return LCT_PASSED;
  return refusal != NULL ? lct_say(LCT_NOT_RUN, test, refusal) : lct_judge(test, 0, buffers.output);
}

typedef struct lct_answer {
  const lct_case* test;
  size_t count;
  lct_verdict verdict;
} lct_answer;

static void lct_add_output(const litecheck_request* request, const int32_t* shape, size_t rank,
                           const void* data, size_t size) {
  lct_answer* answer = request->context;
  const lct_case* test = answer->test;
  const size_t index = answer->count++;
  if (index >= test->output_count || answer->verdict != LCT_PASSED) return;
  const lct_output* output = &test->outputs[index];
  const int fits = rank == output->rank && size == output->count * lct_element_size(output->type) &&
                   (rank == 0 || memcmp(shape, output->shape, rank * sizeof *shape) == 0);
  answer->verdict =
      fits ? lct_judge(test, index, data) : lct_say(LCT_FAILED, test, "an output's shape is wrong");
}

static lct_verdict lct_call_runtime(const lct_case* test, uint8_t fill) {
  uint8_t* model = lct_align(lct_memory, 16);
  uint8_t* arena = lct_align(model + test->model.size, 16);
  const size_t arena_size =
      litecheck_plugin.arena_bytes == NULL
          ? 0
          : litecheck_plugin.arena_bytes(test->tensor_bytes, test->tensor_count);
  if (arena_size > (size_t)(lct_memory + sizeof lct_memory - arena)) {
    return lct_say(LCT_FAILED, test, "raise LITECHECK_SPARE_BYTES");
  }
  memcpy(model, test->model.data, test->model.size);
  memset(arena, fill, arena_size);
  lct_answer answer = {test, 0, LCT_PASSED};
  const litecheck_request request = {{model, test->model.size},
                                     test->inputs,
                                     test->input_count,
                                     arena,
                                     arena_size,
                                     lct_add_output,
                                     &answer};
  const char* refusal = litecheck_plugin.run_model(&request);
  if (test->duty == LCT_REFUSE && refusal == NULL) {
    return lct_say(LCT_FAILED, test, "it ran a malformed model");
  }
  if (test->duty != LCT_MATCH) return LCT_PASSED;
  if (refusal != NULL) return lct_say(LCT_NOT_RUN, test, refusal);
  if (answer.count != test->output_count) {
    return lct_say(LCT_FAILED, test, "it gave the wrong number of outputs");
  }
  return answer.verdict;
}

static lct_verdict lct_call(const lct_case* test, int is_moved, uint8_t fill) {
  if (litecheck_plugin.run_model != NULL && test->model.size > 0)
    return lct_call_runtime(test, fill);
  for (size_t i = 0; test->params != NULL && i < litecheck_plugin.kernel_count; ++i) {
    const litecheck_kernel* kernel = &litecheck_plugin.kernels[i];
    if (kernel->op == test->params->op && kernel->type == test->params->input.type) {
      return lct_call_kernel(test, kernel, is_moved, fill);
    }
  }
  return LCT_NOT_RUN;
}

/* Aligned and moved, among three kinds of bytes. Those bytes must change no result. */
static lct_verdict lct_run(const lct_case* test) {
  static const uint8_t kFills[] = {0x5A, 0xFF, 0x00};
  for (int is_moved = 0; is_moved < 2; ++is_moved) {
    uint32_t first_digest = 0;
    for (size_t i = 0; i < sizeof kFills; ++i) {
      lct_digest = 1;
      const lct_verdict verdict = lct_call(test, is_moved, kFills[i]);
      if (verdict != LCT_PASSED) return verdict;
      if (i == 0) first_digest = lct_digest;
      if (lct_digest != first_digest)
        return lct_say(LCT_FAILED, test, "its results change from call to call");
    }
  }
  return LCT_PASSED;
}

/* Returns 1 if a case fails, else 2 if none could be run, else 0. Where there are cases with an
 * answer, one of those must run. */
int LITECHECK_MAIN(void) {
  unsigned long counts[3] = {0, 0, 0};
  int has_answers = 0, has_matched = 0;
  if (litecheck_plugin.abi_version != LITECHECK_ABI_VERSION) {
    LITECHECK_PRINTF("the plug-in was built for another version of <litecheck/target.h>\n");
    return 2;
  }
  for (size_t i = 0; i < sizeof lct_cases / sizeof lct_cases[0]; ++i) {
    const lct_verdict verdict = lct_run(lct_cases[i]);
    has_answers |= lct_cases[i]->duty == LCT_MATCH;
    has_matched |= lct_cases[i]->duty == LCT_MATCH && verdict == LCT_PASSED;
    ++counts[verdict];
  }
  LITECHECK_PRINTF("%lu passed, %lu failed, %lu not run\n", counts[LCT_PASSED], counts[LCT_FAILED],
                   counts[LCT_NOT_RUN]);
  if (counts[LCT_FAILED] > 0) return 1;
  return counts[LCT_PASSED] > 0 && has_matched == has_answers ? 0 : 2;
}
