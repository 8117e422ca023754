/* RESHAPE, TRANSPOSE, PAD and CONCATENATION. */
#pragma once

#include "common.h"

static const char* reshape(const litecheck_params* p, const litecheck_buffers* b) {
  arm_reshape_s8(b->input, b->output, (uint32_t)p->input.count);
  return NULL;
}

/* Here a shape of fewer than four axes starts at the first. */
static const char* transpose(const litecheck_params* p, const litecheck_buffers* b) {
  const cmsis_nn_transpose_params params = {p->input.rank, (const uint32_t*)p->permutation};
  return reason(arm_transpose_s8(b->input, b->output, DIMS(p->input), DIMS(p->output), &params));
}

static const char* pad(const litecheck_params* p, const litecheck_buffers* b) {
  const cmsis_nn_dims input = shape_of(&p->input);
  const cmsis_nn_dims before = four_axes(p->pad_before, p->input.rank, 0);
  const cmsis_nn_dims after = four_axes(p->pad_after, p->input.rank, 0);
  return reason(
      arm_pad_s8(b->input, b->output, *(const int8_t*)b->second, &input, &before, &after));
}

/* Its axes x, y, z and w count from the last. Each call copies one part. */
static const char* concatenate(const litecheck_params* p, const litecheck_buffers* b) {
  const cmsis_nn_dims whole = shape_of(&p->output);
  const int32_t axis = p->output.rank - 1 - p->axis;
  uint16_t size[4] = {(uint16_t)whole.c, (uint16_t)whole.w, (uint16_t)whole.h, (uint16_t)whole.n};
  const uint16_t total = size[axis];
  uint32_t offset = 0;
  for (int32_t i = 0; i < p->part_count; ++i) {
    size[axis] = (uint16_t)p->parts[i].extent;
    if (axis == 3) {
      arm_concatenation_s8_w(b->parts[i], size[0], size[1], size[2], size[3], b->output, offset);
    } else {
      (axis == 0   ? arm_concatenation_s8_x
       : axis == 1 ? arm_concatenation_s8_y
                   : arm_concatenation_s8_z)(b->parts[i], size[0], size[1], size[2], size[3],
                                             b->output, total, offset);
    }
    offset += size[axis];
  }
  return NULL;
}
