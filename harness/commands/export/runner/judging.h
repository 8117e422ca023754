/* Holds outputs to their intervals, and guards to their fill. */
#pragma once

#include "cases.h"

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

/* Of the kernel that is running, if it has one. */
static const char* lct_kernel_name;

static void lct_start_line(const char* word, const lct_case* test) {
  LITECHECK_PRINTF("%s %s", word, test->name);
  if (lct_kernel_name != NULL) LITECHECK_PRINTF(" on %s", lct_kernel_name);
}

static lct_verdict lct_fail(const lct_case* test, const char* what) {
  lct_start_line("FAIL", test);
  LITECHECK_PRINTF(": %s\n", what);
  return LCT_FAILED;
}

/* Of the case that is running: a digest of the latest call's outputs, and whether a call refused.
 */
static uint32_t lct_digest;
static int lct_was_refused;

static lct_verdict lct_refused(const lct_case* test, const char* why) {
  if (!lct_was_refused) {
    lct_start_line("not run", test);
    LITECHECK_PRINTF(": %s\n", why);
  }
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
    lct_start_line("FAIL", test);
    LITECHECK_PRINTF(": output %lu element %lu", (unsigned long)index, (unsigned long)i);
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
