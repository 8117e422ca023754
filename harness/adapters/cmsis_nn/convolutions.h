/* CONV_2D, DEPTHWISE_CONV_2D and TRANSPOSE_CONV. */
#pragma once

#include "common.h"

#define CONV(p) (&(cmsis_nn_conv_params){OFFSETS(p), WINDOW(p), .dilation = TILE(p, dilation)})
#define DEPTHWISE(p)                                                                \
  (&(cmsis_nn_dw_conv_params){OFFSETS(p), WINDOW(p), .dilation = TILE(p, dilation), \
                              .ch_mult = (p)->output_channels / (p)->input_channels})
#define TRANSPOSED(p)                                                           \
  (&(cmsis_nn_transpose_conv_params){OFFSETS(p), WINDOW(p), .dilation = {1, 1}, \
                                     .padding_offsets = TILE(p, pad_after)})
#define INPUT_AND_FILTER(p) DIMS((p)->input), DIMS((p)->second)
#define ALL_DIMS(p) INPUT_AND_FILTER(p), DIMS((p)->output)
/* Without a bias TFLite Micro asks for 32-bit sums. */
#define BIAS_16X8(p, b) (&(cmsis_nn_bias_data){(b)->bias, (p)->bias.type != LITECHECK_INT64})

/* Defines FUNCTION_scratch and FUNCTION_call. The other arguments are in terms of p and b. */
#define CONVOLUTION(function, params, bias, bytes)                                             \
  static size_t function##_scratch(const litecheck_params* p) {                                \
    (void)p;                                                                                   \
    return (size_t)(bytes);                                                                    \
  }                                                                                            \
  static const char* function##_call(const litecheck_params* p, const litecheck_buffers* b) {  \
    return reason(function(CONTEXT(b->scratch, function##_scratch(p)), params, PER_CHANNEL(b), \
                           DIMS(p->input), b->input, DIMS(p->second), b->second, BIAS_DIMS(p), \
                           bias, DIMS(p->output), b->output));                                 \
  }

CONVOLUTION(arm_convolve_wrapper_s8, CONV(p), b->bias,
            arm_convolve_wrapper_s8_get_buffer_size(CONV(p), ALL_DIMS(p)))
CONVOLUTION(arm_convolve_1x1_s8_fast, CONV(p), b->bias,
            arm_convolve_1x1_s8_fast_get_buffer_size(DIMS(p->input)))
CONVOLUTION(arm_convolve_1x1_s8, CONV(p), b->bias, 0)
CONVOLUTION(arm_convolve_1_x_n_s8, CONV(p), b->bias,
            arm_convolve_1_x_n_s8_get_buffer_size(CONV(p), ALL_DIMS(p)))

CONVOLUTION(arm_convolve_wrapper_s4, CONV(p), b->bias,
            arm_convolve_wrapper_s4_get_buffer_size(CONV(p), ALL_DIMS(p)))
CONVOLUTION(arm_convolve_s4, CONV(p), b->bias, arm_convolve_s4_get_buffer_size(INPUT_AND_FILTER(p)))
CONVOLUTION(arm_convolve_1x1_s4_fast, CONV(p), b->bias,
            arm_convolve_1x1_s4_fast_get_buffer_size(DIMS(p->input)))
CONVOLUTION(arm_convolve_1x1_s4, CONV(p), b->bias, 0)
CONVOLUTION(arm_convolve_1_x_n_s4, CONV(p), b->bias,
            arm_convolve_1_x_n_s4_get_buffer_size(CONV(p), ALL_DIMS(p)))
#ifdef ARM_MATH_MVEI
CONVOLUTION(arm_convolve_even_s4, CONV(p), b->bias,
            arm_convolve_wrapper_s4_get_buffer_size(CONV(p), ALL_DIMS(p)))
#endif

CONVOLUTION(arm_convolve_wrapper_s16, CONV(p), BIAS_16X8(p, b),
            arm_convolve_wrapper_s16_get_buffer_size(CONV(p), ALL_DIMS(p)))

CONVOLUTION(arm_depthwise_conv_wrapper_s8, DEPTHWISE(p), b->bias,
            arm_depthwise_conv_wrapper_s8_get_buffer_size(DEPTHWISE(p), ALL_DIMS(p)))
CONVOLUTION(arm_depthwise_conv_s8, DEPTHWISE(p), b->bias, 0)
CONVOLUTION(arm_depthwise_conv_3x3_s8, DEPTHWISE(p), b->bias, 0)
CONVOLUTION(arm_depthwise_conv_s8_opt, DEPTHWISE(p), b->bias,
            arm_depthwise_conv_s8_opt_get_buffer_size(INPUT_AND_FILTER(p)))

CONVOLUTION(arm_depthwise_conv_wrapper_s4, DEPTHWISE(p), b->bias,
            arm_depthwise_conv_wrapper_s4_get_buffer_size(DEPTHWISE(p), ALL_DIMS(p)))
CONVOLUTION(arm_depthwise_conv_s4, DEPTHWISE(p), b->bias, 0)
CONVOLUTION(arm_depthwise_conv_s4_opt, DEPTHWISE(p), b->bias,
            arm_depthwise_conv_s4_opt_get_buffer_size(INPUT_AND_FILTER(p)))

CONVOLUTION(arm_depthwise_conv_wrapper_s16, DEPTHWISE(p), b->bias,
            arm_depthwise_conv_wrapper_s16_get_buffer_size(DEPTHWISE(p), ALL_DIMS(p)))
CONVOLUTION(arm_depthwise_conv_s16, DEPTHWISE(p), b->bias, 0)
CONVOLUTION(arm_depthwise_conv_fast_s16, DEPTHWISE(p), b->bias,
            arm_depthwise_conv_fast_s16_get_buffer_size(INPUT_AND_FILTER(p)))

static size_t arm_convolve_s8_scratch(const litecheck_params* p) {
  return (size_t)arm_convolve_s8_get_buffer_size(INPUT_AND_FILTER(p));
}

static const char* arm_convolve_s8_call(const litecheck_params* p, const litecheck_buffers* b) {
  return reason(arm_convolve_s8(CONTEXT(b->scratch, arm_convolve_s8_scratch(p)), CONV(p),
                                PER_CHANNEL(b), DIMS(p->input), b->input, DIMS(p->second),
                                b->second, BIAS_DIMS(p), b->bias, NULL, DIMS(p->output),
                                b->output));
}

static size_t transposed_bytes(const litecheck_params* p) {
  return (size_t)arm_transpose_conv_s8_get_buffer_size(TRANSPOSED(p), ALL_DIMS(p));
}

static size_t reversed_filter_bytes(const litecheck_params* p) {
  return (size_t)arm_transpose_conv_s8_get_reverse_conv_buffer_size(TRANSPOSED(p),
                                                                    INPUT_AND_FILTER(p));
}

static size_t transpose_conv_scratch(const litecheck_params* p) {
  return padded(reversed_filter_bytes(p)) + transposed_bytes(p);
}

#define TRANSPOSED_CONVOLUTION(function)                                                      \
  static const char* function##_call(const litecheck_params* p, const litecheck_buffers* b) { \
    return reason(function(                                                                   \
        CONTEXT((char*)b->scratch + padded(reversed_filter_bytes(p)), transposed_bytes(p)),   \
        CONTEXT(b->scratch, reversed_filter_bytes(p)), TRANSPOSED(p), PER_CHANNEL(b),         \
        DIMS(p->input), b->input, DIMS(p->second), b->second, BIAS_DIMS(p), b->bias,          \
        DIMS(p->output), b->output));                                                         \
  }

TRANSPOSED_CONVOLUTION(arm_transpose_conv_wrapper_s8)
TRANSPOSED_CONVOLUTION(arm_transpose_conv_s8)
