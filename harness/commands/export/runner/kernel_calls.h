/* Runs a case on a kernel. */
#pragma once

#include "judging.h"

enum {
  LCT_SLOTS = sizeof(litecheck_buffers) / sizeof(void*),
  LCT_OUTPUT_SLOT = offsetof(litecheck_buffers, output) / sizeof(void*),
  LCT_FIRST_PART_SLOT = offsetof(litecheck_buffers, parts) / sizeof(void*)
};

/* From either kind of list. */
static litecheck_named_kernel lct_kernel_at(size_t index) {
  if (litecheck_plugin.abi_version == LITECHECK_ABI_VERSION_NAMED)
    return ((const litecheck_named_kernel*)litecheck_plugin.kernels)[index];
  const litecheck_named_kernel entry = {NULL, NULL, litecheck_plugin.kernels[index]};
  return entry;
}

typedef enum lct_fit { LCT_OTHER_OP, LCT_MISSES, LCT_UNKNOWN, LCT_MEETS } lct_fit;

static lct_fit lct_fit_of(const lct_case* test, const litecheck_named_kernel* entry) {
  if (test->params == NULL || entry->kernel.op != test->params->op ||
      entry->kernel.type != test->kernel_type)
    return LCT_OTHER_OP;
  if (entry->when == NULL || entry->when[0] == 0) return test->is_unusual ? LCT_MISSES : LCT_MEETS;
  for (size_t i = 0; i < test->precondition_count; ++i) {
    if (strcmp(test->preconditions[i].when, entry->when) == 0)
      return test->preconditions[i].holds ? LCT_MEETS : LCT_MISSES;
  }
  return LCT_UNKNOWN;
}

/* Where the operands of one call lie. */
typedef struct lct_placement {
  int is_in_place;
  size_t sizes[LCT_SLOTS];
  uint8_t* at[LCT_SLOTS + 1]; /* The last is the end of all guards. */
} lct_placement;

/* Gives each operand an address between guards. Returns 0 if they do not fit. */
static int lct_place(const lct_case* test, const litecheck_params* p,
                     const litecheck_kernel* kernel, int is_moved, lct_placement* placed) {
  placed->is_in_place = kernel->in_place == LITECHECK_IN_PLACE_MUST ||
                        (kernel->in_place == LITECHECK_IN_PLACE_MAY && is_moved && test->in_place);
  const size_t output_size = (size_t)p->output.count * lct_element_size(p->output.type);
  uint8_t* next = lct_memory;
  for (size_t i = 0; i < test->operand_count; ++i) {
    const lct_operand* operand = &test->operands[i];
    size_t size = operand->size;
    if (operand->role == LCT_SCRATCH)
      size = kernel->scratch_bytes != NULL ? kernel->scratch_bytes(p) : 0;
    if (placed->is_in_place && i == 0 && output_size > size) size = output_size;
    if (placed->is_in_place && operand->role == LCT_OUTPUT) size = 0; /* Its place is all guard. */
    const size_t alignment =
        kernel->alignment > operand->element_size ? kernel->alignment : operand->element_size;
    const size_t reach = size + kernel->over_read;
    size_t offset = is_moved ? operand->place : 0;
    if (offset == LCT_GUARD) offset = (0 - reach) % LCT_GUARD;
    const size_t left = (size_t)(lct_memory + sizeof lct_memory - next);
    if (size > left || reach > left ||
        left - reach < 2 * LCT_GUARD + LCT_FAR_GUARD + LITECHECK_MAX_ALIGNMENT)
      return 0;
    placed->sizes[i] = size;
    placed->at[i] = lct_align(next + LCT_GUARD, alignment > LCT_GUARD ? alignment : LCT_GUARD) +
                    offset / alignment * alignment;
    next = placed->at[i] + reach + LCT_FAR_GUARD;
  }
  placed->at[test->operand_count] = next;
  return 1;
}

/* NULL for an operand that holds no given values. */
static const void* lct_value(const lct_operand* operand, size_t step) {
  if (operand->role != LCT_FED || operand->data == NULL) return operand->data;
  return (const uint8_t*)operand->data + step * operand->size;
}

/* Only a state lasts from one invocation to the next. */
static litecheck_buffers lct_set_up(const lct_case* test, const lct_placement* placed, size_t step,
                                    uint8_t fill) {
  void* given[LCT_SLOTS] = {NULL};
  if (step == 0) memset(lct_memory, fill, (size_t)(placed->at[test->operand_count] - lct_memory));
  for (size_t i = 0; i < test->operand_count; ++i) {
    const lct_operand* operand = &test->operands[i];
    if (operand->role != LCT_STATE) memset(placed->at[i], fill, placed->sizes[i]);
    if (operand->role == LCT_STATE && step == 0)
      memset(placed->at[i], operand->first_byte, operand->size);
    if (operand->data != NULL) memcpy(placed->at[i], lct_value(operand, step), operand->size);
    if (operand->role != LCT_SCRATCH || placed->sizes[i] > 0) given[operand->slot] = placed->at[i];
  }
  if (placed->is_in_place) given[LCT_OUTPUT_SLOT] = given[0];
  if (!placed->is_in_place && test->has_same_operand) given[1] = given[0];
  if (test->params->part_count > 0) given[LCT_FIRST_PART_SLOT] = given[0];
  litecheck_buffers buffers;
  memcpy(&buffers, (const void*)given, sizeof buffers);
  return buffers;
}

/* What the kernel changed that it must not, or NULL. */
static const char* lct_kernel_damage(const lct_case* test, const lct_placement* placed, size_t step,
                                     uint8_t fill) {
  const uint8_t* guard = lct_memory;
  for (size_t i = 0; i <= test->operand_count; ++i) {
    if (!lct_is_filled(guard, placed->at[i], fill)) return "it wrote outside its buffers";
    if (i < test->operand_count) guard = placed->at[i] + placed->sizes[i];
  }
  for (size_t i = placed->is_in_place ? 1 : 0; i < test->operand_count; ++i) {
    const lct_operand* operand = &test->operands[i];
    if (operand->data != NULL &&
        memcmp(placed->at[i], lct_value(operand, step), operand->size) != 0)
      return "it wrote to an input";
  }
  return NULL;
}

static lct_verdict lct_call_kernel(const lct_case* test, size_t index, int is_moved, uint8_t fill) {
  const litecheck_named_kernel entry = lct_kernel_at(index);
  litecheck_params params = *test->params;
  if (entry.name != NULL) params.kernel_index = (int32_t)index;
  lct_placement placed;
  if (!lct_place(test, &params, &entry.kernel, is_moved, &placed))
    return lct_fail(test, "raise LITECHECK_SPARE_BYTES");
  lct_verdict verdict = LCT_PASSED;
  for (size_t step = 0; step <= test->later_count && verdict == LCT_PASSED; ++step) {
    const litecheck_buffers buffers = lct_set_up(test, &placed, step, fill);
    ASAN_POISON_MEMORY_REGION(lct_memory, sizeof lct_memory);
    for (size_t i = 0; i < test->operand_count; ++i)
      ASAN_UNPOISON_MEMORY_REGION(placed.at[i], placed.sizes[i] + entry.kernel.over_read);
    const char* refusal = entry.kernel.run(&params, &buffers);
    ASAN_UNPOISON_MEMORY_REGION(lct_memory, sizeof lct_memory);
    const char* damage = lct_kernel_damage(test, &placed, step, fill);
    if (damage != NULL) return lct_fail(test, damage);
    if (test->duty != LCT_MATCH) continue;
    verdict = refusal != NULL ? lct_refused(test, refusal) : lct_judge(test, step, buffers.output);
  }
  return verdict;
}
