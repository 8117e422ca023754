/* ESP-NN's kernels as a litecheck plug-in, for a host or a board.
 *   cc -shared -fPIC -DCONFIG_NN_OPTIMIZED -I esp-nn/include esp_nn.c libesp-nn.a -lm -o esp_nn.so
 * A name without a suffix is whichever function the build chooses for the chip. */
#include <esp_nn.h>
#include <litecheck/target.h>
#include <math.h>

/* Its arguments are pointers to structs. These live to the end of the calling block. */
#define TILE(p, field) {(p)->window.width.field, (p)->window.height.field}
#define DIMS(t) (&(data_dims_t){(t).shape[2], (t).shape[1], (t).shape[3], 1})
#define ALL_DIMS(p) DIMS((p)->input), DIMS((p)->second), DIMS((p)->output)
#define WINDOW(p)                                                                           \
  .in_offset = -(p)->input.zero_point, .out_offset = (p)->output.zero_point,                \
  .stride = TILE(p, stride), .padding = TILE(p, pad_before), .dilation = TILE(p, dilation), \
  .activation = {(p)->clamp.min, (p)->clamp.max}
#define CONV(p) (&(conv_params_t){WINDOW(p)})
#define DEPTHWISE(p) \
  (&(dw_conv_params_t){WINDOW(p), .ch_mult = (p)->output_channels / (p)->input_channels})

/* Most kernels take one image or row at a time. */
static const int8_t* input_part(const litecheck_params* p, const litecheck_buffers* b, int32_t part,
                                int32_t parts) {
  return (const int8_t*)b->input + p->input.count / parts * part;
}

static int8_t* output_part(const litecheck_params* p, const litecheck_buffers* b, int32_t part,
                           int32_t parts) {
  return (int8_t*)b->output + p->output.count / parts * part;
}

/* Defines FUNCTION_scratch and FUNCTION_call. */
#define CONVOLUTION(function, PARAMS, get_scratch_size, set_scratch)                              \
  static size_t function##_scratch(const litecheck_params* p) {                                   \
    return (size_t)get_scratch_size(ALL_DIMS(p), PARAMS(p));                                      \
  }                                                                                               \
  static const char* function##_call(const litecheck_params* p, const litecheck_buffers* b) {     \
    const quant_data_t quantization = {(int32_t*)b->shifts, (int32_t*)b->mantissas};              \
    const int32_t batches = p->window.batches;                                                    \
    set_scratch(b->scratch);                                                                      \
    for (int32_t i = 0; i < batches; ++i) {                                                       \
      function(DIMS(p->input), input_part(p, b, i, batches), DIMS(p->second), b->second, b->bias, \
               DIMS(p->output), output_part(p, b, i, batches), PARAMS(p), &quantization);         \
    }                                                                                             \
    return NULL;                                                                                  \
  }

CONVOLUTION(esp_nn_conv_s8, CONV, esp_nn_get_conv_scratch_size, esp_nn_set_conv_scratch_buf)
CONVOLUTION(esp_nn_conv_s8_ansi, CONV, esp_nn_get_conv_scratch_size_ansi,
            esp_nn_set_conv_scratch_buf_ansi)
CONVOLUTION(esp_nn_depthwise_conv_s8, DEPTHWISE, esp_nn_get_depthwise_conv_scratch_size,
            esp_nn_set_depthwise_conv_scratch_buf)
CONVOLUTION(esp_nn_depthwise_conv_s8_ansi, DEPTHWISE, esp_nn_get_depthwise_conv_scratch_size_ansi,
            esp_nn_set_depthwise_conv_scratch_buf_ansi)

#define WEIGHTS(p, b) \
  -(p)->input.zero_point, (uint16_t)(p)->depth, (b)->second, -(p)->second.zero_point, (b)->bias
#define CHANNELS(p, shifts, mantissas)                                                       \
  (uint16_t)(p)->output_channels, (p)->output.zero_point, shifts, mantissas, (p)->clamp.min, \
      (p)->clamp.max

static const char* fully_connected(const litecheck_params* p, const litecheck_buffers* b) {
  for (int32_t i = 0; i < p->rows; ++i) {
    esp_nn_fully_connected_s8(input_part(p, b, i, p->rows), WEIGHTS(p, b),
                              output_part(p, b, i, p->rows),
                              CHANNELS(p, b->shifts[0], b->mantissas[0]));
  }
  return NULL;
}

static const char* per_channel(const litecheck_params* p, const litecheck_buffers* b) {
  for (int32_t i = 0; i < p->rows; ++i) {
    esp_nn_fully_connected_per_ch_s8(input_part(p, b, i, p->rows), WEIGHTS(p, b),
                                     output_part(p, b, i, p->rows),
                                     CHANNELS(p, b->shifts, b->mantissas));
  }
  return NULL;
}

static const char* all_rows(const litecheck_params* p, const litecheck_buffers* b) {
  esp_nn_fully_connected_per_ch_s8_batch(b->input, WEIGHTS(p, b), b->output,
                                         CHANNELS(p, b->shifts, b->mantissas), p->rows);
  return NULL;
}

static size_t rows_scratch(const litecheck_params* p) {
  return (size_t)esp_nn_get_fc_batch_scratch_size(p->rows, (uint16_t)p->depth,
                                                  (uint16_t)p->output_channels);
}

static const char* all_rows_in_scratch(const litecheck_params* p, const litecheck_buffers* b) {
  esp_nn_fully_connected_per_ch_s8_batch_scratch(b->input, WEIGHTS(p, b), b->output,
                                                 CHANNELS(p, b->shifts, b->mantissas), p->rows,
                                                 b->scratch, rows_scratch(p));
  return NULL;
}

#define BOTH_AXES(p, field) (uint16_t)(p)->window.width.field, (uint16_t)(p)->window.height.field

static const char* pool(const litecheck_params* p, const litecheck_buffers* b) {
  const int32_t batches = p->window.batches;
  for (int32_t i = 0; i < batches; ++i) {
    (p->op == LITECHECK_MAX_POOL_2D ? esp_nn_max_pool_s8 : esp_nn_avg_pool_s8)(
        input_part(p, b, i, batches), BOTH_AXES(p, input), output_part(p, b, i, batches),
        BOTH_AXES(p, output), BOTH_AXES(p, stride), BOTH_AXES(p, filter), BOTH_AXES(p, pad_before),
        p->clamp.min, p->clamp.max, (uint16_t)p->input_channels);
  }
  return NULL;
}

#define PAIR(p, b) (b)->input, (b)->second, -(p)->input.zero_point, -(p)->second.zero_point
#define TO_OUTPUT(p, b)                                                                 \
  (b)->output, (p)->output.zero_point, (p)->multiplier.mantissa, (p)->multiplier.shift, \
      (p)->clamp.min, (p)->clamp.max

static const char* add(const litecheck_params* p, const litecheck_buffers* b) {
  esp_nn_add_elementwise_s8(PAIR(p, b), p->left_multiplier.mantissa, p->right_multiplier.mantissa,
                            p->left_multiplier.shift, p->right_multiplier.shift, p->input_shift,
                            TO_OUTPUT(p, b), p->output.count);
  return NULL;
}

static const char* multiply(const litecheck_params* p, const litecheck_buffers* b) {
  esp_nn_mul_elementwise_s8(PAIR(p, b), TO_OUTPUT(p, b), p->output.count);
  return NULL;
}

static const char* multiply_rows(const litecheck_params* p, const litecheck_buffers* b) {
  esp_nn_mul_broadcast_channel_s8(PAIR(p, b), TO_OUTPUT(p, b), p->output.count / p->second.count,
                                  p->second.count);
  return NULL;
}

static size_t mean_scratch(const litecheck_params* p) {
  return (size_t)esp_nn_get_mean_scratch_size(p->input.shape[1], p->input.shape[2],
                                              p->input.shape[3]);
}

static const char* mean(const litecheck_params* p, const litecheck_buffers* b) {
  const int32_t* shape = p->input.shape;
  esp_nn_set_mean_scratch_buf(b->scratch);
  for (int32_t i = 0; i < shape[0]; ++i) {
    esp_nn_mean_nhwc_s8(input_part(p, b, i, shape[0]), output_part(p, b, i, shape[0]), shape[1],
                        shape[2], shape[3], p->input.zero_point, p->output.zero_point,
                        p->multiplier.mantissa, p->multiplier.shift);
  }
  return NULL;
}

/* Differences from the largest input are scaled to 5 integer and 26 fraction bits. */
#define SOFTMAX(function, get_scratch_size, set_scratch)                                         \
  static size_t function##_scratch(const litecheck_params* p) {                                  \
    return (size_t)get_scratch_size(p->depth, p->rows);                                          \
  }                                                                                              \
  static const char* function##_call(const litecheck_params* p, const litecheck_buffers* b) {    \
    const int32_t shift = p->multiplier.shift + 26;                                              \
    if (shift < 0 || shift > 30) return "the scale times beta is out of range";                  \
    set_scratch(b->scratch);                                                                     \
    function(b->input, p->rows, p->depth, p->multiplier.mantissa, shift, -((31 << 26) >> shift), \
             b->output);                                                                         \
    return NULL;                                                                                 \
  }

SOFTMAX(esp_nn_softmax_s8, esp_nn_get_softmax_scratch_size, esp_nn_set_softmax_scratch_buf)
SOFTMAX(esp_nn_softmax_s8_ansi, esp_nn_get_softmax_scratch_size_ansi,
        esp_nn_set_softmax_scratch_buf_ansi)

static size_t logistic_scratch(const litecheck_params* p) {
  (void)p;
  return (size_t)esp_nn_get_logistic_s8_scratch_size();
}

static const char* logistic(const litecheck_params* p, const litecheck_buffers* b) {
  esp_nn_logistic_s8_prepare(b->scratch, p->input.zero_point, p->input.scale);
  esp_nn_logistic_s8(b->input, b->output, p->input.count, b->scratch);
  return NULL;
}

/* It works in place, on stored values. */
static const char* relu6(const litecheck_params* p, const litecheck_buffers* b) {
  esp_nn_relu6_s8(b->output, (uint16_t)p->output.count);
  return NULL;
}

/* A 16-bit mantissa, with its exponent. */
static int16_t short_multiplier(double value, int* exponent) {
  return (int16_t)fmin(round(frexp(value, exponent) * 32768), INT16_MAX);
}

static size_t hard_swish_scratch(const litecheck_params* p) {
  (void)p;
  return (size_t)esp_nn_get_hard_swish_scratch_size();
}

/* The input is taken 128 times finer, and -3..3 is scaled to all of an int16. */
static const char* hard_swish(const litecheck_params* p, const litecheck_buffers* b) {
  const double fine_scale = (double)p->input.scale / 128;
  int output_exponent, ramp_exponent;
  const int16_t to_output =
      short_multiplier(fine_scale / (double)p->output.scale, &output_exponent);
  const int16_t to_ramp = short_multiplier(fine_scale * 32768 / 3, &ramp_exponent);
  if (output_exponent > 0) return "the output's scale is too fine";
  esp_nn_set_hard_swish_scratch_buf(b->scratch);
  esp_nn_hard_swish_s8(b->input, b->output, p->input.count, (int16_t)p->input.zero_point, to_output,
                       to_ramp, ramp_exponent, output_exponent, (int16_t)p->output.zero_point);
  return NULL;
}

/* clang-format off */
/* TFLite Micro aligns every buffer to 16 bytes, and the chips' vector code counts on it. */
#define KERNEL(op_name, name, when, ...) \
  {name, when, {.op = LITECHECK_##op_name, .type = LITECHECK_INT8, .alignment = 16, __VA_ARGS__}}

/* Sizes are 16 bits wide, and the convolutions ignore their dilation. */
#define IMAGE "input_size <= 65535 and channels <= 65535"
#define UNDILATED IMAGE " and dilation = 1"
#define MATRIX "depth <= 65535 and output_channels <= 65535"

static const litecheck_named_kernel kKernels[] = {
    KERNEL(CONV_2D, "esp_nn_conv_s8", UNDILATED,
           .run = esp_nn_conv_s8_call, .scratch_bytes = esp_nn_conv_s8_scratch),
    KERNEL(CONV_2D, "esp_nn_conv_s8_ansi", UNDILATED,
           .run = esp_nn_conv_s8_ansi_call, .scratch_bytes = esp_nn_conv_s8_ansi_scratch),
    KERNEL(DEPTHWISE_CONV_2D, "esp_nn_depthwise_conv_s8", UNDILATED,
           .run = esp_nn_depthwise_conv_s8_call, .scratch_bytes = esp_nn_depthwise_conv_s8_scratch),
    KERNEL(DEPTHWISE_CONV_2D, "esp_nn_depthwise_conv_s8_ansi", UNDILATED,
           .run = esp_nn_depthwise_conv_s8_ansi_call,
           .scratch_bytes = esp_nn_depthwise_conv_s8_ansi_scratch),
    KERNEL(FULLY_CONNECTED, "esp_nn_fully_connected_s8", MATRIX " and per_channel = false",
           .run = fully_connected),
    KERNEL(FULLY_CONNECTED, "esp_nn_fully_connected_per_ch_s8", MATRIX, .run = per_channel),
    KERNEL(FULLY_CONNECTED, "esp_nn_fully_connected_per_ch_s8_batch", MATRIX, .run = all_rows),
    KERNEL(FULLY_CONNECTED, "esp_nn_fully_connected_per_ch_s8_batch_scratch", MATRIX,
           .run = all_rows_in_scratch, .scratch_bytes = rows_scratch),
    KERNEL(AVERAGE_POOL_2D, "esp_nn_avg_pool_s8", IMAGE, .run = pool),
    KERNEL(MAX_POOL_2D, "esp_nn_max_pool_s8", IMAGE, .run = pool),
    KERNEL(ADD, "esp_nn_add_elementwise_s8", "broadcast_pattern = none", .run = add),
    KERNEL(MUL, "esp_nn_mul_elementwise_s8", "broadcast_pattern = none", .run = multiply),
    KERNEL(MUL, "esp_nn_mul_broadcast_channel_s8",
           "broadcast_pattern = row and left_broadcast = false and empty_operand = false",
           .run = multiply_rows),
    KERNEL(MEAN, "esp_nn_mean_nhwc_s8", "spatial = true", .run = mean, .scratch_bytes = mean_scratch),
    KERNEL(SOFTMAX, "esp_nn_softmax_s8", NULL,
           .run = esp_nn_softmax_s8_call, .scratch_bytes = esp_nn_softmax_s8_scratch),
    KERNEL(SOFTMAX, "esp_nn_softmax_s8_ansi", NULL,
           .run = esp_nn_softmax_s8_ansi_call, .scratch_bytes = esp_nn_softmax_s8_ansi_scratch),
    KERNEL(LOGISTIC, "esp_nn_logistic_s8", NULL, .run = logistic, .scratch_bytes = logistic_scratch),
    KERNEL(HARD_SWISH, "esp_nn_hard_swish_s8", NULL,
           .run = hard_swish, .scratch_bytes = hard_swish_scratch),
    KERNEL(RELU6, "esp_nn_relu6_s8",
           "rescales = false and input_scale = 1 and input_zero_point = 0 and elements <= 65535",
           .run = relu6, .in_place = LITECHECK_IN_PLACE_MUST),
};
/* clang-format on */
LITECHECK_NAMED_KERNELS(kKernels);
