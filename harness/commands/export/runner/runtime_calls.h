/* Runs a case on a whole runtime. */
#pragma once

#include "judging.h"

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
