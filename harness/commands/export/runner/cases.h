/* The form in which an exported test holds its cases. */
#pragma once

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

  LCT_GUARD = 64,
  LCT_FAR_GUARD = 512
};

/* A fed operand has the values of each invocation, one after another. */
typedef enum lct_role { LCT_GIVEN, LCT_FED, LCT_STATE, LCT_OUTPUT, LCT_SCRATCH } lct_role;

/* One buffer of a kernel's call. */
typedef struct lct_operand {
  uint8_t slot; /* Which pointer of litecheck_buffers it is. */
  lct_role role;
  uint8_t element_size;
  uint8_t place; /* Its offset from a multiple of 64; 64 makes it end at one. */
  const void* data;
  size_t size;
  uint8_t first_byte; /* Of a state. */
} lct_operand;

/* Whether a case meets the preconditions of some named kernel, as they were when it was exported.
 */
typedef struct lct_precondition {
  const char* when;
  uint8_t holds;
} lct_precondition;

typedef struct lct_case {
  const char* name;
  lct_duty duty;
  /* Whether it was exported from a file. Then no pass is complete without it. */
  uint8_t is_named;
  /* Cases in a row with one number, not 0, are of a named op or type. One of them must pass. */
  uint32_t group;
  const lct_output* outputs;
  size_t output_count;
  /* For a kernel; NULL where there is no such call. The operands are in the order of their slots.
   */
  const litecheck_params* params;
  int32_t kernel_type;
  const lct_operand* operands;
  size_t operand_count;
  uint8_t in_place;
  uint8_t has_same_operand;
  /* A mix of types that a kernel gets only if its preconditions ask for it. */
  uint8_t is_unusual;
  const lct_precondition* preconditions;
  size_t precondition_count;
  /* For a runtime; empty if the model was left out. */
  litecheck_bytes model;
  const litecheck_bytes* inputs;
  size_t input_count;
  /* For each later invocation, its inputs and then their shapes. */
  const litecheck_bytes* later;
  /* The invocations after the first, for a kernel too. */
  size_t later_count;
  size_t tensor_bytes;
  size_t tensor_count;
} lct_case;
