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

/* Element i must lie in [low[i], high[i]], or be NaN if both are. Both have the output's type,
 * but are float32 for float16. The two parts of a complex number are given as float32 elements. */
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
  /* Two types that only whole runtimes are given. */
  LCT_FLOAT16 = 1,
  LCT_BOOL = 6,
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
  /* Whether it was exported from a file. Then no pass is complete without it. */
  uint8_t is_named;
  /* Cases in a row with one number, not 0, are of a named op or type. One of them must pass. */
  uint32_t group;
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
  /* For each later invocation, its inputs and then their shapes. */
  const litecheck_bytes* later;
  size_t later_count;
  size_t tensor_bytes;
  size_t tensor_count;
} lct_case;

/* LITECHECK_CASES */

typedef enum lct_verdict { LCT_PASSED, LCT_FAILED, LCT_NOT_RUN } lct_verdict;

static uint8_t lct_memory[LCT_LARGEST_CASE_BYTES + LITECHECK_SPARE_BYTES];

static size_t lct_element_size(int32_t type) {
  if (type == LITECHECK_INT8 || type == LITECHECK_UINT8 || type == LCT_BOOL) return 1;
  if (type == LITECHECK_INT16 || type == LCT_FLOAT16) return 2;
  return type == LITECHECK_INT64 ? 8 : 4;
}

/* By the bits, so that it holds under -ffast-math too. */
static int lct_is_nan(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (bits & 0x7FFFFFFFu) > 0x7F800000u;
}

/* A runtime's output need not be aligned. */
typedef union lct_element {
  float real;
  uint8_t u8;
  int8_t i8;
  uint16_t u16;
  int16_t i16;
  int32_t i32;
  int64_t i64;
} lct_element;

static float lct_from_half(uint16_t half) {
  const uint32_t size = half & 0x7FFFu;
  const uint32_t bits = (size << 13) + ((uint32_t)(size >= 0x7C00u ? 255 - 31 : 127 - 15) << 23);
  float value;
  memcpy(&value, &bits, sizeof value);
  if (size < 0x0400u) value = (float)size * 0x1p-24f;
  return half == size ? value : -value;
}

static lct_element lct_read(int32_t type, const void* values, size_t i) {
  lct_element element = {0};
  memcpy(&element, (const uint8_t*)values + i * lct_element_size(type), lct_element_size(type));
  if (type == LCT_FLOAT16) element.real = lct_from_half(element.u16);
  return element;
}

static int64_t lct_integer(int32_t type, lct_element element) {
  if (type == LITECHECK_INT64) return element.i64;
  if (type == LITECHECK_INT32) return element.i32;
  if (type == LITECHECK_INT16) return element.i16;
  return type == LITECHECK_INT8 ? element.i8 : element.u8;
}

static int lct_is_within(int32_t type, lct_element got, lct_element low, lct_element high) {
  if (type != LITECHECK_FLOAT32) {
    return lct_integer(type, got) >= lct_integer(type, low) &&
           lct_integer(type, got) <= lct_integer(type, high);
  }
  if (lct_is_nan(low.real) && lct_is_nan(high.real)) return lct_is_nan(got.real);
  return !lct_is_nan(got.real) && got.real >= low.real && got.real <= high.real;
}

/* A board's printf may lack %lld, so an integer goes out nine digits at a time. */
static void lct_print_digits(uint64_t value) {
  if (value >= 1000000000u) lct_print_digits(value / 1000000000u);
  LITECHECK_PRINTF(value >= 1000000000u ? "%09lu" : "%lu", (unsigned long)(value % 1000000000u));
}

static void lct_print(const char* before, int32_t type, lct_element element) {
  if (type == LITECHECK_FLOAT32) {
    LITECHECK_PRINTF("%s%.9g", before, (double)element.real);
    return;
  }
  const int64_t value = lct_integer(type, element);
  LITECHECK_PRINTF("%s%s", before, value < 0 ? "-" : "");
  lct_print_digits(value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

static lct_verdict lct_fail(const lct_case* test, const char* what) {
  LITECHECK_PRINTF("FAIL %s: %s\n", test->name, what);
  return LCT_FAILED;
}

/* Of the case that is running: a digest of the latest call's outputs, and whether a call refused.
 */
static uint32_t lct_digest;
static int lct_was_refused;

static lct_verdict lct_refused(const lct_case* test, const char* why) {
  if (!lct_was_refused) LITECHECK_PRINTF("not run %s: %s\n", test->name, why);
  lct_was_refused = 1;
  return LCT_NOT_RUN;
}

static lct_verdict lct_judge(const lct_case* test, size_t index, const void* values) {
  const lct_output* output = &test->outputs[index];
  for (size_t i = 0; i < output->count * lct_element_size(output->type); ++i) {
    lct_digest = (lct_digest ^ ((const uint8_t*)values)[i]) * 16777619u;
  }
  const int32_t type = output->type == LCT_FLOAT16 ? (int32_t)LITECHECK_FLOAT32 : output->type;
  for (size_t i = 0; i < output->count; ++i) {
    const lct_element got = lct_read(output->type, values, i);
    const lct_element low = lct_read(type, output->low, i);
    const lct_element high = lct_read(type, output->high, i);
    if (lct_is_within(type, got, low, high)) continue;
    LITECHECK_PRINTF("FAIL %s: output %lu element %lu", test->name, (unsigned long)index,
                     (unsigned long)i);
    lct_print(": got ", type, got);
    lct_print(", allowed ", type, low);
    lct_print("..", type, high);
    LITECHECK_PRINTF("%s", "\n");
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
  if (is_in_place) sizes[LCT_OUTPUT] = 0; /* Its place is then all guard. */
  const uint8_t* end = lct_place(test, kernel, is_moved, sizes, at);
  if (end == NULL) return lct_fail(test, "raise LITECHECK_SPARE_BYTES");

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
      return lct_fail(test, "it wrote outside its buffers");
    }
  }
  for (int i = is_in_place; i < LCT_INPUTS; ++i) {
    if (sizes[i] > 0 && memcmp(at[i], test->operands[i].data, sizes[i]) != 0) {
      return lct_fail(test, "it wrote to an input");
    }
  }
  if (test->duty != LCT_MATCH) return LCT_PASSED;
  return refusal != NULL ? lct_refused(test, refusal) : lct_judge(test, 0, buffers.output);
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
      fits ? lct_judge(test, index, data) : lct_fail(test, "an output's shape is wrong");
}

/* A runtime's buffers are its model, its inputs and its arena, in that order. Only the arena has
 * no content. */
static litecheck_bytes lct_runtime_buffer(const lct_case* test, size_t index, size_t arena_size) {
  const litecheck_bytes arena = {NULL, arena_size};
  if (index == 0) return test->model;
  return index <= test->input_count ? test->inputs[index - 1] : arena;
}

static uint8_t* lct_after_guard(uint8_t* address) { return lct_align(address + LCT_FAR_GUARD, 16); }

/* What the runtime changed outside its arena, or NULL. `next` is where the first guard starts. */
static const char* lct_runtime_damage(const lct_case* test, uint8_t* next, size_t arena_size,
                                      uint8_t fill) {
  for (size_t i = 0; i < test->input_count + 2; ++i) {
    const litecheck_bytes buffer = lct_runtime_buffer(test, i, arena_size);
    uint8_t* at = lct_after_guard(next);
    if (!lct_is_filled(next, at, fill)) return "it wrote outside its buffers";
    if (buffer.data != NULL && memcmp(at, buffer.data, buffer.size) != 0)
      return i == 0 ? "it wrote to the model" : "it wrote to an input";
    next = at + buffer.size;
  }
  return lct_is_filled(next, next + LCT_FAR_GUARD, fill) ? NULL : "it wrote outside its buffers";
}

#ifdef LCT_HAS_SEQUENCES
#pragma weak litecheck_run_again
static const char* (*const lct_run_again)(const litecheck_request*,
                                          const litecheck_bytes*) = litecheck_run_again;
#else
static const char* (*const lct_run_again)(const litecheck_request*, const litecheck_bytes*) = NULL;
#endif

static int lct_has_missed_a_sequence;

/* Returns NULL, or why an invocation was not made. */
static const char* lct_invoke(const lct_case* test, litecheck_request request) {
  const char* refusal = litecheck_plugin.run_model(&request);
  for (size_t step = 0; step < test->later_count && refusal == NULL; ++step) {
    if (lct_run_again == NULL) {
      lct_has_missed_a_sequence |= test->group != 0;
      return "the plug-in does not define litecheck_run_again";
    }
    request.inputs = test->later + 2 * step * test->input_count;
    refusal = lct_run_again(&request, request.inputs + test->input_count);
  }
  return refusal;
}

static lct_verdict lct_call_runtime(const lct_case* test, uint8_t fill) {
  const size_t arena_size =
      litecheck_plugin.arena_bytes == NULL
          ? 0
          : litecheck_plugin.arena_bytes(test->tensor_bytes, test->tensor_count);
  /* The list of the buffers comes first, and then each of them between guards. */
  const size_t count = test->input_count + 2;
  size_t needed = (count + 1) * (sizeof(litecheck_bytes) + LCT_FAR_GUARD + 16);
  for (size_t i = 0; i < count; ++i) needed += lct_runtime_buffer(test, i, 0).size;
  if (needed > sizeof lct_memory || arena_size > sizeof lct_memory - needed)
    return lct_fail(test, "raise LITECHECK_SPARE_BYTES");
  memset(lct_memory, fill, needed + arena_size);
  litecheck_bytes* given = (void*)lct_align(lct_memory, 16);
  uint8_t* const first_guard = (uint8_t*)(given + count);
  ASAN_POISON_MEMORY_REGION(first_guard, (size_t)(lct_memory + sizeof lct_memory - first_guard));
  uint8_t* next = first_guard;
  uint8_t* at = NULL;
  for (size_t i = 0; i < count; ++i) {
    const litecheck_bytes buffer = lct_runtime_buffer(test, i, arena_size);
    at = lct_after_guard(next);
    ASAN_UNPOISON_MEMORY_REGION(at, buffer.size);
    if (buffer.data != NULL) memcpy(at, buffer.data, buffer.size);
    given[i].data = at;
    given[i].size = buffer.size;
    next = at + buffer.size;
  }

  lct_answer answer = {test, 0, LCT_PASSED};
  const litecheck_request request = {given[0],       given + 1, test->input_count, at, arena_size,
                                     lct_add_output, &answer};
  const char* refusal = lct_invoke(test, request);
  ASAN_UNPOISON_MEMORY_REGION(lct_memory, sizeof lct_memory);

  /* What was seen counts whatever the call said afterwards. */
  const char* damage = lct_runtime_damage(test, first_guard, arena_size, fill);
  if (damage != NULL) return lct_fail(test, damage);
  if (answer.verdict == LCT_FAILED) return LCT_FAILED;
  if (test->duty == LCT_REFUSE && refusal == NULL)
    return lct_fail(test, "it ran a malformed model");
  if (test->duty != LCT_MATCH) return LCT_PASSED;
  if (refusal != NULL) return lct_refused(test, refusal);
  return answer.count == test->output_count ? LCT_PASSED
                                            : lct_fail(test, "it gave the wrong number of outputs");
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
  return test->is_named ? lct_refused(test, "the plug-in has nothing that takes it") : LCT_NOT_RUN;
}

/* Aligned and moved, among three kinds of bytes. Those bytes must change no result. A refusal does
 * not end it, as a stray write shows only on a guard of other bytes than it wrote. */
static lct_verdict lct_run(const lct_case* test) {
  static const uint8_t kFills[] = {0x5A, 0xFF, 0x00};
  lct_verdict overall = LCT_PASSED;
  lct_was_refused = 0;
  for (int is_moved = 0; is_moved < 2; ++is_moved) {
    uint32_t first_digest = 0;
    for (size_t i = 0; i < sizeof kFills; ++i) {
      lct_digest = 1;
      const lct_verdict verdict = lct_call(test, is_moved, kFills[i]);
      if (verdict == LCT_FAILED) return verdict;
      if (verdict == LCT_NOT_RUN) overall = verdict;
      if (i == 0) first_digest = lct_digest;
      if (lct_digest != first_digest) return lct_fail(test, "its results change from call to call");
    }
  }
  return overall;
}

static int lct_has_values(const lct_case* test) {
  for (size_t i = 0; i < test->output_count; ++i) {
    if (test->outputs[i].count > 0) return 1;
  }
  return 0;
}

/* Returns 1 if a case fails, else 2 if the passes do not cover what was asked for, else 0. */
int LITECHECK_MAIN(void) {
  unsigned long counts[3] = {0, 0, 0};
  int has_values = 0, has_judged_values = 0, has_missed_a_file = 0;
  uint32_t last_group = 0, last_passed_group = 0;
  unsigned long missed_groups = 0;
  if (litecheck_plugin.abi_version != LITECHECK_ABI_VERSION) {
    LITECHECK_PRINTF("the plug-in was built for another version of <litecheck/target.h>\n");
    return 2;
  }
  for (size_t i = 0; i < sizeof lct_cases / sizeof lct_cases[0]; ++i) {
    const lct_case* test = lct_cases[i];
    const lct_verdict verdict = lct_run(test);
    has_values |= lct_has_values(test);
    has_judged_values |= lct_has_values(test) && verdict == LCT_PASSED;
    has_missed_a_file |= test->is_named && verdict == LCT_NOT_RUN;
    missed_groups += test->group != last_group;
    last_group = test->group;
    if (verdict == LCT_PASSED && last_passed_group != last_group) {
      last_passed_group = last_group;
      --missed_groups;
    }
    ++counts[verdict];
  }
  LITECHECK_PRINTF("%lu passed, %lu failed, %lu not run\n", counts[LCT_PASSED], counts[LCT_FAILED],
                   counts[LCT_NOT_RUN]);
  if (counts[LCT_FAILED] > 0) return 1;
  const char* gap = NULL;
  if (lct_has_missed_a_sequence) gap = "the state of a named op was not tested";
  if (missed_groups > 0) gap = "an op or type that was named had no case run";
  if (has_values && !has_judged_values) gap = "no value was judged";
  if (counts[LCT_PASSED] == 0) gap = "no case was run";
  if (has_missed_a_file) gap = "a case that was exported from a file was not run";
  if (gap == NULL) return 0;
  LITECHECK_PRINTF("PARTLY CHECKED: %s\n", gap);
  return 2;
}
