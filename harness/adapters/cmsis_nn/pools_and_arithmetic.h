/* The pools, ADD, MUL, MINIMUM and MAXIMUM. */
#pragma once

#include "common.h"

static size_t pool_scratch(const litecheck_params* p) {
  if (p->op == LITECHECK_MAX_POOL_2D) return 0;
  return (size_t)(p->input.type == LITECHECK_INT16
                      ? arm_avgpool_s16_get_buffer_size
                      : arm_avgpool_s8_get_buffer_size)(p->window.width.output, p->input_channels);
}

static const char* pool(const litecheck_params* p, const litecheck_buffers* b) {
  const int is_average = p->op == LITECHECK_AVERAGE_POOL_2D;
  const cmsis_nn_pool_params params = {WINDOW(p)};
  const cmsis_nn_dims filter = {1, p->window.height.filter, p->window.width.filter, 1};
  const cmsis_nn_context context = {b->scratch, (int32_t)pool_scratch(p)};
  if (p->input.type == LITECHECK_INT16) {
    return reason((is_average ? arm_avgpool_s16 : arm_max_pool_s16)(
        &context, &params, DIMS(p->input), b->input, &filter, DIMS(p->output), b->output));
  }
  return reason((is_average ? arm_avgpool_s8 : arm_max_pool_s8)(
      &context, &params, DIMS(p->input), b->input, &filter, DIMS(p->output), b->output));
}

#define TO_OUTPUT(p, b)                                                                 \
  (b)->output, (p)->output.zero_point, (p)->multiplier.mantissa, (p)->multiplier.shift, \
      (p)->clamp.min, (p)->clamp.max, (p)->output.count

#define SUM(function)                                                                              \
  static const char* function##_call(const litecheck_params* p, const litecheck_buffers* b) {      \
    return reason(function(b->input, b->second, -p->input.zero_point, p->left_multiplier.mantissa, \
                           p->left_multiplier.shift, -p->second.zero_point,                        \
                           p->right_multiplier.mantissa, p->right_multiplier.shift,                \
                           p->input_shift, TO_OUTPUT(p, b)));                                      \
  }

#define PRODUCT(function)                                                                     \
  static const char* function##_call(const litecheck_params* p, const litecheck_buffers* b) { \
    return reason(function(b->input, b->second, -p->input.zero_point, -p->second.zero_point,  \
                           TO_OUTPUT(p, b)));                                                 \
  }

SUM(arm_elementwise_add_s8)
SUM(arm_elementwise_add_s16)
PRODUCT(arm_elementwise_mul_s8)
PRODUCT(arm_elementwise_mul_s16)

static const char* minimum_or_maximum(const litecheck_params* p, const litecheck_buffers* b) {
  const cmsis_nn_dims left = shape_of(&p->input), right = shape_of(&p->second),
                      output = shape_of(&p->output);
  return reason((p->op == LITECHECK_MINIMUM ? arm_minimum_s8 : arm_maximum_s8)(
      CONTEXT(NULL, 0), b->input, &left, b->second, &right, b->output, &output));
}
