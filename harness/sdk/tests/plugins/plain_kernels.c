/* Plain kernels that know nothing but their calls, so they pass only if each field is as the header
 * says. PLANTED_FAULT names a mistake to make, if any. */
#include <litecheck/target.h>
#include <math.h>
#include <string.h>

#ifndef PLANTED_FAULT
#define PLANTED_FAULT ""
#endif

static int has(const char* fault) { return strcmp(PLANTED_FAULT, fault) == 0; }

static double load(int32_t type, const void* values, int32_t i) {
  if (values == NULL) return 0;
  switch (type) {
    case LITECHECK_FLOAT32:
      return (double)((const float*)values)[i];
    case LITECHECK_INT4:
      return ((((const uint8_t*)values)[i / 2] >> (i % 2 * 4) & 15) ^ 8) - 8;
    case LITECHECK_UINT8:
      return ((const uint8_t*)values)[i];
    case LITECHECK_INT8:
      return ((const int8_t*)values)[i];
    case LITECHECK_INT16:
      return ((const int16_t*)values)[i];
    case LITECHECK_INT32:
      return ((const int32_t*)values)[i];
    default:
      return (double)((const int64_t*)values)[i];
  }
}

static double steps(const litecheck_tensor* tensor, const void* values, int32_t i) {
  return load(tensor->type, values, i) - tensor->zero_point;
}

static double clamped(double value, double low, double high) {
  return value < low ? low : value > high ? high : value;
}

static void store(int32_t type, const litecheck_clamp* clamp, void* values, int32_t i,
                  double value) {
  if (type == LITECHECK_FLOAT32) {
    ((float*)values)[i] = (float)clamped(value, (double)clamp->real_min, (double)clamp->real_max);
    return;
  }
  const int32_t code = (int32_t)clamped(round(value), clamp->min, clamp->max);
  if (type == LITECHECK_INT16) {
    ((int16_t*)values)[i] = (int16_t)code;
  } else {
    ((uint8_t*)values)[i] = (uint8_t)code;
  }
}

static double scaled(const litecheck_params* p, double value, litecheck_multiplier by) {
  return p->input.type == LITECHECK_FLOAT32 ? value : ldexp(value * by.mantissa, by.shift - 31);
}

static void give(const litecheck_params* p, const litecheck_buffers* b, int32_t i, double value) {
  store(p->output.type, &p->clamp, b->output, i, value + p->output.zero_point);
}

static void give_sum(const litecheck_params* p, const litecheck_buffers* b, int32_t i, double sum) {
  const int32_t channel = i % p->output_channels;
  litecheck_multiplier by = {0, 0};
  if (b->mantissas != NULL) by = (litecheck_multiplier){b->mantissas[channel], b->shifts[channel]};
  give(p, b, i, scaled(p, sum + load(p->bias.type, b->bias, channel), by));
}

static double dot(const litecheck_tensor* left, const void* a, int32_t first_a,
                  const litecheck_tensor* right, const void* b, int32_t first_b, int32_t count) {
  double sum = 0;
  for (int32_t i = 0; i < count; ++i)
    sum += steps(left, a, first_a + i) * steps(right, b, first_b + i);
  return sum;
}

static const char* fully_connected(const litecheck_params* p, const litecheck_buffers* b) {
  for (int32_t i = 0; i < p->output.count; ++i) {
    int32_t weights = i % p->output_channels * p->depth;
    if (has("rows-start-on-bytes")) weights -= weights % 2;
    give_sum(p, b, i,
             dot(&p->input, b->input, i / p->output_channels * p->depth, &p->second, b->second,
                 weights, p->depth));
  }
  return NULL;
}

/* The input position whose tap meets the output position, or -1. */
static int32_t source_of(const litecheck_params* p, litecheck_axis axis, int32_t position,
                         int32_t tap) {
  int32_t source = position * axis.stride - axis.pad_before + tap * axis.dilation;
  if (p->op == LITECHECK_TRANSPOSE_CONV) {
    const int32_t reach = position + axis.pad_before - tap;
    source = reach % axis.stride == 0 ? reach / axis.stride : -1;
  }
  return source >= 0 && source < axis.input ? source : -1;
}

static const char* convolution(const litecheck_params* p, const litecheck_buffers* b) {
  const litecheck_axis h = p->window.height, w = p->window.width;
  const int32_t channels = p->output_channels, taps = h.filter * w.filter;
  for (int32_t i = 0; i < p->output.count; ++i) {
    const int32_t channel = i % channels, pixel = i / channels;
    const int32_t group = channel / (channels / (p->input_channels / p->depth));
    double sum = 0;
    for (int32_t tap = 0; tap < taps; ++tap) {
      const int32_t y = source_of(p, h, pixel / w.output % h.output, tap / w.filter);
      const int32_t x = source_of(p, w, pixel % w.output, tap % w.filter);
      if (y < 0 || x < 0) continue;
      const int32_t source = (pixel / w.output / h.output * h.input + y) * w.input + x;
      const int32_t weights = p->op == LITECHECK_DEPTHWISE_CONV_2D
                                  ? tap * channels + channel
                                  : (channel * taps + tap) * p->depth;
      sum += dot(&p->input, b->input, source * p->input_channels + group * p->depth, &p->second,
                 b->second, weights, p->depth);
    }
    give_sum(p, b, i, sum);
  }
  return NULL;
}

static const char* batch_matmul(const litecheck_params* p, const litecheck_buffers* b) {
  const int32_t rows = p->rows, columns = p->output_channels, depth = p->depth;
  for (int32_t i = 0; i < p->output.count; ++i) {
    const int32_t row = i / columns % rows, column = i % columns;
    int32_t left = 0, right = 0, rest = i / columns / rows;
    for (int axis = LITECHECK_BROADCAST_RANK - 1; axis >= 0; --axis) {
      const litecheck_broadcast_axis along = p->broadcast.axes[axis];
      left += rest % along.extent * along.left_step * rows * depth;
      right += rest % along.extent * along.right_step * depth * columns;
      rest /= along.extent;
    }
    double sum = 0;
    for (int32_t k = 0; k < depth; ++k) {
      sum += steps(&p->input, b->input,
                   left + (p->transposes_left ? k * rows + row : row * depth + k)) *
             steps(&p->second, b->second,
                   right + (p->transposes_right ? column * depth + k : k * columns + column));
    }
    give(p, b, i, scaled(p, sum, p->multiplier));
  }
  return NULL;
}

static void copy(const litecheck_params* p, void* to, int32_t i, const void* from, int32_t j) {
  const int32_t size = p->input.type == LITECHECK_FLOAT32 || p->input.type == LITECHECK_INT32 ? 4
                       : p->input.type == LITECHECK_INT16                                     ? 2
                                                                                              : 1;
  memcpy((char*)to + i * size, (const char*)from + j * size, (size_t)size);
}

static int32_t stride_of(const litecheck_tensor* tensor, int32_t axis) {
  int32_t stride = 1;
  while (++axis < tensor->rank) stride *= tensor->shape[axis];
  return stride;
}

static int32_t coordinate(const litecheck_tensor* tensor, int32_t i, int32_t axis) {
  return i / stride_of(tensor, axis) % tensor->shape[axis];
}

static const char* reshape(const litecheck_params* p, const litecheck_buffers* b) {
  for (int32_t i = 0; i < p->output.count; ++i) copy(p, b->output, i, b->input, i);
  return NULL;
}

static const char* transpose(const litecheck_params* p, const litecheck_buffers* b) {
  for (int32_t i = 0; i < p->output.count; ++i) {
    int32_t source = 0;
    for (int32_t axis = 0; axis < p->output.rank; ++axis)
      source += coordinate(&p->output, i, axis) * stride_of(&p->input, p->permutation[axis]);
    copy(p, b->output, i, b->input, source);
  }
  return NULL;
}

static const char* pad(const litecheck_params* p, const litecheck_buffers* b) {
  for (int32_t i = 0; i < p->output.count; ++i) {
    int32_t source = 0, is_inside = 1;
    for (int32_t axis = 0; axis < p->output.rank; ++axis) {
      const int32_t at = coordinate(&p->output, i, axis);
      is_inside &= at >= p->pad_before[axis] && at < p->output.shape[axis] - p->pad_after[axis];
      source += (at - p->pad_before[axis]) * stride_of(&p->input, axis);
    }
    copy(p, b->output, i, is_inside ? b->input : b->second, is_inside ? source : 0);
    if (has("pads-with-zeros") && !is_inside) copy(p, b->output, i, &(int32_t){0}, 0);
  }
  return NULL;
}

static const char* concatenate(const litecheck_params* p, const litecheck_buffers* b) {
  if (p->depth != stride_of(&p->output, p->axis)) return "the axis and the depth disagree";
  int32_t next = 0;
  for (int32_t row = 0; row < p->rows; ++row) {
    for (int32_t k = 0; k < p->part_count; ++k) {
      const litecheck_part part = p->parts[k];
      for (int32_t i = row * part.extent * p->depth; i < (row + 1) * part.extent * p->depth; ++i) {
        if (p->input.type != LITECHECK_UINT8) {
          copy(p, b->output, next++, b->parts[k], i);
          continue;
        }
        const double real =
            (load(LITECHECK_UINT8, b->parts[k], i) - part.zero_point) * (double)part.scale;
        give(p, b, next++, real / (double)p->output.scale);
      }
    }
  }
  return NULL;
}

/* The input's element for one term of one result. */
static int32_t term_of(const litecheck_params* p, int32_t result, int32_t term) {
  int32_t offset = 0;
  for (int32_t axis = p->input.rank - 1; axis >= 0; --axis) {
    int32_t* rest = p->is_reduced[axis] ? &term : &result;
    offset += *rest % p->input.shape[axis] * stride_of(&p->input, axis);
    *rest /= p->input.shape[axis];
  }
  return offset;
}

static const char* reduce(const litecheck_params* p, const litecheck_buffers* b) {
  const int sums = p->op == LITECHECK_MEAN || p->op == LITECHECK_SUM;
  for (int32_t i = 0; i < p->rows; ++i) {
    double result = steps(&p->input, b->input, term_of(p, i, 0));
    for (int32_t term = 1; term < p->depth; ++term) {
      const double value = steps(&p->input, b->input, term_of(p, i, term));
      result = sums                            ? result + value
               : p->op == LITECHECK_REDUCE_MAX ? fmax(result, value)
                                               : fmin(result, value);
    }
    give(p, b, i, sums ? ldexp(result * p->multiplier.mantissa, p->multiplier.shift - 31) : result);
  }
  return NULL;
}

static const char* softmax(const litecheck_params* p, const litecheck_buffers* b) {
  const double factor = scaled(p, 1, p->multiplier);
  for (int32_t first = 0; first < p->input.count; first += p->depth) {
    double largest = -128, total = 0;
    for (int32_t i = first; i < first + p->depth; ++i)
      largest = fmax(largest, load(LITECHECK_INT8, b->input, i));
    for (int32_t i = first; i < first + p->depth; ++i)
      total += exp((load(LITECHECK_INT8, b->input, i) - largest) * factor);
    for (int32_t i = first; i < first + p->depth; ++i)
      give(p, b, i,
           exp((load(LITECHECK_INT8, b->input, i) - largest) * factor) / total /
               (double)p->output.scale);
  }
  return NULL;
}

static const char* svdf(const litecheck_params* p, const litecheck_buffers* b) {
  const litecheck_tensor* state = &p->svdf.state;
  const litecheck_tensor time_weights = {.type = state->type};
  const int32_t largest = state->type == LITECHECK_INT8 ? INT8_MAX : INT16_MAX;
  const litecheck_clamp whole = {-INFINITY, INFINITY, -largest - 1, largest};
  const int32_t memory = p->svdf.memory, filters = p->output_channels * p->svdf.rank;
  for (int32_t i = 0; i < p->rows * filters; ++i) {
    for (int32_t k = i * memory; k < (i + 1) * memory - 1 && !has("never-ages"); ++k)
      store(state->type, &whole, b->state, k, load(state->type, b->state, k + 1));
    const double sum = dot(&p->input, b->input, i / filters * p->depth, &p->second, b->second,
                           i % filters * p->depth, p->depth);
    store(state->type, &whole, b->state, (i + 1) * memory - 1,
          scaled(p, sum, p->svdf.feature_multiplier) + state->zero_point);
  }
  if (has("overruns-state")) ((char*)b->state)[-1] = 0;
  const int32_t terms = p->svdf.rank * memory;
  for (int32_t i = 0; i < p->output.count; ++i) {
    const int32_t unit = i % p->output_channels;
    const double sum =
        dot(state, b->state, i * terms, &time_weights, b->time_weights, unit * terms, terms);
    give(p, b, i, scaled(p, sum + load(p->bias.type, b->bias, unit), p->multiplier));
  }
  return NULL;
}

/* One gate of one cell, in steps of 2^-15 if it is quantized. */
static double gate_of(const litecheck_params* p, const litecheck_buffers* b,
                      enum litecheck_gate gate, int32_t vector, int32_t row, int32_t cell) {
  const litecheck_gate_buffers* own = &b->gates[gate];
  const litecheck_gate_params* by = &p->lstm.gates[gate];
  const int32_t cells = p->output_channels;
  const double fresh =
      load(p->bias.type, own->bias, cell) + dot(&p->input, b->input, vector * p->depth, &p->second,
                                                own->input_weights, cell * p->depth, p->depth);
  const double kept = dot(&p->output, b->state, row * cells, &p->second, own->recurrent_weights,
                          cell * cells, cells);
  double sum = scaled(p, fresh, by->input_multiplier) + scaled(p, kept, by->recurrent_multiplier);
  const int is_float = p->input.type == LITECHECK_FLOAT32;
  if (!is_float) sum = clamped(sum, INT16_MIN, INT16_MAX) / 4096;
  return (gate == LITECHECK_CELL_GATE ? tanh(sum) : 1 / (1 + exp(-sum))) * (is_float ? 1 : 32768);
}

static const char* lstm(const litecheck_params* p, const litecheck_buffers* b) {
  const litecheck_lstm* own = &p->lstm;
  const int is_float = p->input.type == LITECHECK_FLOAT32;
  const int32_t type = is_float ? LITECHECK_FLOAT32 : LITECHECK_INT16, cells = p->output_channels;
  if (has("forgets-cells"))
    memset(b->cell_state, 0, (size_t)p->rows * (size_t)cells * (is_float ? 4 : 2));
  for (int32_t vector = 0; vector < p->rows * own->time_steps; ++vector) {
    const int32_t row = own->is_time_major ? vector % p->rows : vector / own->time_steps;
    for (int32_t i = 0; i < cells; ++i) {
      double gates[4];
      for (int gate = 0; gate < 4; ++gate)
        gates[gate] = gate_of(p, b, (enum litecheck_gate)gate, vector, row, i);
      const int32_t at = row * cells + i;
      store(type, &own->cell_clamp, b->cell_state, at,
            scaled(p, gates[LITECHECK_FORGET_GATE] * load(type, b->cell_state, at),
                   own->forget_multiplier) +
                scaled(p, gates[LITECHECK_INPUT_GATE] * gates[LITECHECK_CELL_GATE],
                       own->input_multiplier));
      const double curve =
          tanh(load(type, b->cell_state, at) * (double)own->cell_scale) * (is_float ? 1 : 32768);
      give(p, b, vector * cells + i,
           scaled(p, gates[LITECHECK_OUTPUT_GATE] * curve, own->output_multiplier));
    }
    for (int32_t i = 0; i < cells; ++i)
      copy(p, b->state, row * cells + i, b->output, vector * cells + i);
  }
  return NULL;
}

#ifndef WITHOUT_LIST
#define WHEN(op_name, type_name, function, when)                                  \
  {                                                                               \
    #function, when, {                                                            \
      .op = LITECHECK_##op_name, .type = LITECHECK_##type_name, .run = (function) \
    }                                                                             \
  }
#define ANY(op, type, function) WHEN(op, type, function, NULL)
#define SIGNED(op, function) \
  ANY(op, FLOAT32, function), ANY(op, INT8, function), ANY(op, INT16, function)

static const litecheck_named_kernel kKernels[] = {
    WHEN(FULLY_CONNECTED, INT4, fully_connected, "input_type != float32"),
    WHEN(FULLY_CONNECTED, UINT8, fully_connected, "output_type = int16"),
    ANY(CONV_2D, INT4, convolution),
    ANY(DEPTHWISE_CONV_2D, INT4, convolution),
    SIGNED(TRANSPOSE_CONV, convolution),
    ANY(TRANSPOSE_CONV, UINT8, convolution),
    SIGNED(BATCH_MATMUL, batch_matmul),
    ANY(RESHAPE, INT16, reshape),
    ANY(TRANSPOSE, INT8, transpose),
    ANY(TRANSPOSE, INT32, transpose),
    SIGNED(PAD, pad),
    SIGNED(PADV2, pad),
    ANY(CONCATENATION, FLOAT32, concatenate),
    ANY(CONCATENATION, UINT8, concatenate),
    SIGNED(MEAN, reduce),
    ANY(SUM, INT8, reduce),
    ANY(REDUCE_MAX, INT8, reduce),
    ANY(REDUCE_MIN, FLOAT32, reduce),
    WHEN(SOFTMAX, INT8, softmax, "output_type = int16"),
    ANY(SVDF, FLOAT32, svdf),
    ANY(SVDF, INT8, svdf),
    SIGNED(UNIDIRECTIONAL_SEQUENCE_LSTM, lstm),
};
LITECHECK_NAMED_KERNELS(kKernels);
#endif
