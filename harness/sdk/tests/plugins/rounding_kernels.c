/* Correct kernels under the rounding rule that the macro RULE names, written apart from the
 * oracle's and the built-in ones: int8 and int16 FULLY_CONNECTED, MUL without broadcasting, and
 * RELU. */
#include <litecheck/target.h>
#include <math.h>

enum rule { DOUBLE, SINGLE, FLOAT32, FLOAT64, MULTIPLIER16, DOUBLE_FROM_FLOAT };

static int64_t shift_right_upward(int64_t value, int shift) {
  return shift > 62 ? 0 : (value + ((int64_t)1 << (shift - 1))) >> shift;
}

static int64_t twice(int64_t value, litecheck_multiplier m) {
  if (m.shift >= 0) return shift_right_upward(value * m.mantissa, 31 - m.shift);
  const int64_t high = shift_right_upward(value * m.mantissa, 31);
  return (high < 0 ? -1 : 1) * shift_right_upward(high < 0 ? -high : high, -m.shift);
}

static int64_t narrow(int64_t value, litecheck_multiplier m) {
  const int64_t mantissa = m.mantissa >= 0x7FFF0000 ? 0x7FFF : (m.mantissa + 0x8000) >> 16;
  if (m.shift >= 15) return value * mantissa * ((int64_t)1 << (m.shift - 15));
  return shift_right_upward(value * mantissa, 15 - m.shift);
}

static double requantize(int64_t value, const litecheck_params* p, float second,
                         litecheck_multiplier m) {
  const int is_wide = p->op == LITECHECK_FULLY_CONNECTED && p->input.type == LITECHECK_INT16 &&
                      p->bias.type != LITECHECK_INT32;
  const float in_float = p->input.scale * second / p->output.scale;
  const enum rule rule = RULE;
  if (rule == FLOAT32) return nearbyintf((float)value * in_float);
  if (rule == FLOAT64)
    return round((double)value * ((double)p->input.scale * second / p->output.scale));
  if (rule == DOUBLE_FROM_FLOAT) {
    int exponent = 0;
    m.mantissa = (int32_t)ldexpf(frexpf(in_float, &exponent), 31);
    m.shift = exponent;
  }
  if (rule == MULTIPLIER16 || is_wide) return (double)narrow(value, m);
  return (double)(rule == SINGLE ? shift_right_upward(value * m.mantissa, 31 - m.shift)
                                 : twice(value, m));
}

static int64_t load(const litecheck_tensor* tensor, const void* values, int32_t i) {
  if (tensor->type == LITECHECK_INT64) return ((const int64_t*)values)[i];
  if (tensor->type == LITECHECK_INT32) return ((const int32_t*)values)[i];
  if (tensor->type == LITECHECK_INT16) return ((const int16_t*)values)[i];
  return ((const int8_t*)values)[i] - tensor->zero_point;
}

static void store(const litecheck_params* p, void* output, int32_t i, double steps) {
  const double code = fmin(fmax(steps + p->output.zero_point, p->clamp.min), p->clamp.max);
  if (p->output.type == LITECHECK_INT16) {
    ((int16_t*)output)[i] = (int16_t)code;
  } else {
    ((int8_t*)output)[i] = (int8_t)code;
  }
}

static const char* fully_connected(const litecheck_params* p, const litecheck_buffers* b) {
  for (int32_t i = 0; i < p->output.count; ++i) {
    const int32_t row = i / p->output_channels, channel = i % p->output_channels;
    int64_t sum = b->bias == NULL ? 0 : load(&p->bias, b->bias, channel);
    for (int32_t k = 0; k < p->depth; ++k) {
      sum += load(&p->input, b->input, row * p->depth + k) *
             load(&p->second, b->second, channel * p->depth + k);
    }
    const litecheck_multiplier multiplier = {b->mantissas[channel], b->shifts[channel]};
    store(p, b->output, i, requantize(sum, p, b->filter_scales[channel], multiplier));
  }
  return NULL;
}

static const char* elementwise(const litecheck_params* p, const litecheck_buffers* b) {
  const int is_mul = p->op == LITECHECK_MUL;
  if (is_mul && (p->input.count != p->output.count || p->second.count != p->output.count))
    return "it does not broadcast";
  for (int32_t i = 0; i < p->output.count; ++i) {
    const int64_t value =
        load(&p->input, b->input, i) * (is_mul ? load(&p->second, b->second, i) : 1);
    store(p, b->output, i, requantize(value, p, is_mul ? p->second.scale : 1, p->multiplier));
  }
  return NULL;
}

/* The 16-bit multiplier is legal only in 16x8 sums, which come first. */
static const litecheck_kernel kKernels[] = {
    {.op = LITECHECK_FULLY_CONNECTED, .type = LITECHECK_INT16, .run = fully_connected},
    {.op = LITECHECK_FULLY_CONNECTED, .type = LITECHECK_INT8, .run = fully_connected},
    {.op = LITECHECK_MUL, .type = LITECHECK_INT8, .run = elementwise},
    {.op = LITECHECK_MUL, .type = LITECHECK_INT16, .run = elementwise},
    {.op = LITECHECK_RELU, .type = LITECHECK_INT8, .run = elementwise},
    {.op = LITECHECK_RELU, .type = LITECHECK_INT16, .run = elementwise}};
const litecheck_target litecheck_plugin = {LITECHECK_ABI_VERSION, kKernels,
                                           RULE == MULTIPLIER16 ? 1 : 6, NULL, NULL};
