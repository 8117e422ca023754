/* SOFTMAX, the RELUs, LOGISTIC and TANH. */
#pragma once

#include "common.h"

/* In 8 bits, differences from the largest input are scaled to 5 integer and 26 fraction bits. */
static const char* softmax(const litecheck_params* p, const litecheck_buffers* b) {
  const int32_t mantissa = p->multiplier.mantissa, shift = p->multiplier.shift + 26;
  if (shift < 0 || shift > 30) return "the scale times beta is out of range";
  const int32_t lowest = -((31 << 26) >> shift);
  if (p->input.type == LITECHECK_UINT8) {
    arm_softmax_u8(b->input, p->rows, p->depth, mantissa, shift, lowest, b->output);
  } else if (p->output.type == LITECHECK_INT16) {
    arm_softmax_s8_s16(b->input, p->rows, p->depth, mantissa, shift, lowest, b->output);
  } else {
    arm_softmax_s8(b->input, p->rows, p->depth, mantissa, shift, lowest, b->output);
  }
  return NULL;
}

enum { kTableSteps = 512 };

/* e^(10 (t - 1)), by its series, so that a board needs no libm. */
static double exponential(double t) {
  double sum = 1, term = 1;
  for (int i = 1; i < 50; ++i) {
    term *= 10 * (1 - t) / i;
    sum += term;
  }
  return 1 / sum;
}

static double reciprocal(double t) { return 1 / (1 + t); }

static int32_t nearest(double value) { return (int32_t)(value < 0 ? value - 0.5 : value + 0.5); }

/* A curve from t = 0 to 1, in steps of 2^-15. As in TFLite Micro, each entry gives way by half of
 * the error in the middle of its segment. */
static void fill_table(double (*curve)(double), int16_t* table) {
  for (int i = 0; i <= kTableSteps; ++i) {
    int32_t entry = nearest(32768 * curve((double)i / kTableSteps));
    if (i < kTableSteps) {
      const int32_t between = nearest((entry + 32768 * curve((i + 1.0) / kTableSteps)) / 2);
      entry -= nearest((between - nearest(32768 * curve((i + 0.5) / kTableSteps))) / 2.0);
    }
    table[i] = (int16_t)(entry > INT16_MAX ? INT16_MAX : entry);
  }
}

/* In 16 bits, a difference of 10 is scaled to 65535. */
static const char* softmax_s16(const litecheck_params* p, const litecheck_buffers* b) {
  static int16_t exponentials[kTableSteps + 1], reciprocals[kTableSteps + 1];
  if (reciprocals[0] == 0) {
    fill_table(exponential, exponentials);
    fill_table(reciprocal, reciprocals);
  }
  int64_t mantissa = (int64_t)p->multiplier.mantissa * 65535 / 10;
  int32_t shift = p->multiplier.shift;
  for (; mantissa > INT32_MAX; mantissa /= 2) ++shift;
  return reason(arm_softmax_s16(b->input, p->rows, p->depth, (int32_t)mantissa, shift,
                                &(cmsis_nn_softmax_lut_s16){exponentials, reciprocals}, b->output));
}

/* These work in place, on stored values. */
static const char* relu(const litecheck_params* p, const litecheck_buffers* b) {
  const uint16_t count = (uint16_t)p->output.count;
  if (p->op == LITECHECK_RELU6) {
    arm_relu6_s8(b->output, count);
  } else if (p->input.type == LITECHECK_INT16) {
    arm_relu_q15(b->output, count);
  } else {
    arm_relu_q7(b->output, count);
  }
  return NULL;
}

/* For an input in steps of 2^-12. */
static const char* sigmoid_or_tanh(const litecheck_params* p, const litecheck_buffers* b) {
  return reason(arm_nn_activation_s16(b->input, b->output, p->input.count, 0,
                                      p->op == LITECHECK_TANH ? ARM_TANH : ARM_SIGMOID));
}
