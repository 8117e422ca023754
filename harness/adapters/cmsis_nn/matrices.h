/* FULLY_CONNECTED and BATCH_MATMUL. */
#pragma once

#include <string.h>

#include "common.h"

#define MATRIX_PARAMS(p) \
  {OFFSETS(p), .filter_offset = -(p)->second.zero_point, .activation = ACTIVATION(p)}
#define WEIGHTS_DIMS(p) (&(cmsis_nn_dims){(p)->depth, 1, 1, (p)->output_channels})

static size_t fully_connected_scratch(const litecheck_params* p) {
  if (p->input.type == LITECHECK_INT16)
    return (size_t)arm_fully_connected_s16_get_buffer_size(WEIGHTS_DIMS(p));
  if (p->second.type == LITECHECK_INT4) return 0;
  return (size_t)arm_fully_connected_s8_get_buffer_size(WEIGHTS_DIMS(p));
}

/* With Helium, the caller must have put the sums of int8 weights in scratch. */
static cmsis_nn_context with_weight_sums(const litecheck_params* p, const litecheck_buffers* b) {
  if (b->scratch != NULL && p->input.type == LITECHECK_INT8) {
    arm_vector_sum_s8(b->scratch, p->depth, p->output_channels, b->second, -p->input.zero_point,
                      -p->second.zero_point, b->bias);
  }
  return (cmsis_nn_context){b->scratch, (int32_t)fully_connected_scratch(p)};
}

#define FIRST_MULTIPLIER(b) (&(cmsis_nn_per_tensor_quant_params){(b)->mantissas[0], (b)->shifts[0]})

/* Defines FUNCTION_call. `quantization` is in terms of p and b. */
#define FULLY_CONNECTED(function, quantization)                                                  \
  static const char* function##_call(const litecheck_params* p, const litecheck_buffers* b) {    \
    const cmsis_nn_context context = with_weight_sums(p, b);                                     \
    const cmsis_nn_fc_params params = MATRIX_PARAMS(p);                                          \
    return reason(function(&context, &params, quantization,                                      \
                           &(cmsis_nn_dims){p->rows, 1, 1, p->depth}, b->input, WEIGHTS_DIMS(p), \
                           b->second, BIAS_DIMS(p), b->bias,                                     \
                           &(cmsis_nn_dims){p->rows, 1, 1, p->output_channels}, b->output));     \
  }

FULLY_CONNECTED(arm_fully_connected_wrapper_s8,
                (&(cmsis_nn_quant_params){(int32_t*)b->mantissas, (int32_t*)b->shifts,
                                          p->is_per_channel}))
FULLY_CONNECTED(arm_fully_connected_s8, FIRST_MULTIPLIER(b))
FULLY_CONNECTED(arm_fully_connected_per_channel_s8, PER_CHANNEL(b))
FULLY_CONNECTED(arm_fully_connected_s4, FIRST_MULTIPLIER(b))
FULLY_CONNECTED(arm_fully_connected_s16, FIRST_MULTIPLIER(b))

static size_t bytes_of(const litecheck_tensor* tensor) {
  return (size_t)tensor->count * (tensor->type == LITECHECK_INT16 ? 2 : 1);
}

/* The kernels want the depth last in both operands, whatever their flags say. Returns the values as
 * that, from `spare` if they had to be transposed. */
static const void* with_depth_last(const litecheck_tensor* tensor, const void* values,
                                   int is_already, char* spare, cmsis_nn_dims* dims) {
  *dims = shape_of(tensor);
  if (is_already) return values;
  const size_t size = bytes_of(tensor) / (size_t)tensor->count;
  const size_t depth = (size_t)dims->w, lines = (size_t)dims->c;
  for (size_t i = 0; i < (size_t)tensor->count; ++i) {
    const size_t matrix = i / (depth * lines), line = i % lines, term = i / lines % depth;
    memcpy(spare + ((matrix * lines + line) * depth + term) * size, (const char*)values + i * size,
           size);
  }
  *dims = (cmsis_nn_dims){dims->n, dims->h, (int32_t)lines, (int32_t)depth};
  return spare;
}

static size_t batch_matmul_scratch(const litecheck_params* p) {
  return padded(fully_connected_scratch(p)) + padded(bytes_of(&p->input)) + bytes_of(&p->second);
}

static const char* batch_matmul(const litecheck_params* p, const litecheck_buffers* b) {
  char* spare = (char*)b->scratch + padded(fully_connected_scratch(p));
  cmsis_nn_dims left_dims, right_dims;
  const void* left = with_depth_last(&p->input, b->input, !p->transposes_left, spare, &left_dims);
  const void* right = with_depth_last(&p->second, b->second, p->transposes_right,
                                      spare + padded(bytes_of(&p->input)), &right_dims);
  const cmsis_nn_context context = {b->scratch, (int32_t)fully_connected_scratch(p)};
  const cmsis_nn_bmm_params params = {p->transposes_left, p->transposes_right, MATRIX_PARAMS(p)};
  const cmsis_nn_dims output = shape_of(&p->output);
  if (p->input.type == LITECHECK_INT16) {
    return reason(arm_batch_matmul_s16(&context, &params, PER_TENSOR(p->multiplier), &left_dims,
                                       left, &right_dims, right, &output, b->output));
  }
  return reason(arm_batch_matmul_s8(&context, &params, PER_TENSOR(p->multiplier), &left_dims, left,
                                    &right_dims, right, &output, b->output));
}
