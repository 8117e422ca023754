/* CMSIS-NN's arguments, from a litecheck call. They are pointers to structs, which live to the end
 * of the calling block. */
#pragma once

#include <arm_nnfunctions.h>
#include <litecheck/target.h>

#define TILE(p, field) {.w = (p)->window.width.field, .h = (p)->window.height.field}
#define ACTIVATION(p) {(p)->clamp.min, (p)->clamp.max}
#define OFFSETS(p) .input_offset = -(p)->input.zero_point, .output_offset = (p)->output.zero_point
#define WINDOW(p) \
  .stride = TILE(p, stride), .padding = TILE(p, pad_before), .activation = ACTIVATION(p)
#define DIMS(t) (&(cmsis_nn_dims){(t).shape[0], (t).shape[1], (t).shape[2], (t).shape[3]})
#define BIAS_DIMS(p) (&(cmsis_nn_dims){1, 1, 1, (p)->output_channels})
#define CONTEXT(memory, bytes) (&(cmsis_nn_context){(memory), (int32_t)(bytes)})
#define PER_TENSOR(m) (&(cmsis_nn_per_tensor_quant_params){(m).mantissa, (m).shift})
#define PER_CHANNEL(b) \
  (&(cmsis_nn_per_channel_quant_params){(int32_t*)(b)->mantissas, (int32_t*)(b)->shifts})

static const char* reason(arm_cmsis_nn_status status) {
  if (status == ARM_CMSIS_NN_SUCCESS) return NULL;
  return status == ARM_CMSIS_NN_ARG_ERROR ? "ARM_CMSIS_NN_ARG_ERROR" : "not implemented, or failed";
}

/* A value for each of up to four axes, with `filler` in front. */
static cmsis_nn_dims four_axes(const int32_t* values, int32_t rank, int32_t filler) {
  int32_t all[4] = {filler, filler, filler, filler};
  for (int32_t i = 0; i < rank; ++i) all[4 - rank + i] = values[i];
  return (cmsis_nn_dims){all[0], all[1], all[2], all[3]};
}

static cmsis_nn_dims shape_of(const litecheck_tensor* tensor) {
  return four_axes(tensor->shape, tensor->rank, 1);
}

/* Where one scratch buffer holds several, each starts at a multiple of 8. */
static size_t padded(size_t bytes) { return (bytes + 7) / 8 * 8; }
