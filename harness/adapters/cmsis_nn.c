/* CMSIS-NN's int8 kernels as a litecheck plug-in, for a host or a board.
 *   cc -shared -fPIC -I CMSIS-NN/Include cmsis_nn.c libcmsis-nn.a -o cmsis_nn.so */
#include <arm_nnfunctions.h>
#include <litecheck/target.h>

/* CMSIS-NN documents that it may read up to 3 elements past a tensor. */
enum { kOverRead = 3 * sizeof(int32_t) };

#define TILE(p, field) {.w = (p)->window.width.field, .h = (p)->window.height.field}
#define ACTIVATION(p) {(p)->clamp.min, (p)->clamp.max}
#define OFFSETS(p) .input_offset = -(p)->input.zero_point, .output_offset = (p)->output.zero_point
#define WINDOW(p) \
  .stride = TILE(p, stride), .padding = TILE(p, pad_before), .activation = ACTIVATION(p)
/* Its arguments are pointers to structs. These live to the end of the calling block. */
#define DIMS(t) (&(cmsis_nn_dims){(t).shape[0], (t).shape[1], (t).shape[2], (t).shape[3]})
#define BIAS_DIMS(p) (&(cmsis_nn_dims){1, 1, 1, (p)->output_channels})
#define PER_CHANNEL(b) \
  (&(cmsis_nn_per_channel_quant_params){(int32_t*)(b)->mantissas, (int32_t*)(b)->shifts})

static const char* reason(arm_cmsis_nn_status status) {
  if (status == ARM_CMSIS_NN_SUCCESS) return NULL;
  return status == ARM_CMSIS_NN_ARG_ERROR ? "ARM_CMSIS_NN_ARG_ERROR" : "not implemented, or failed";
}

static cmsis_nn_dw_conv_params depthwise_params(const litecheck_params* p) {
  return (cmsis_nn_dw_conv_params){OFFSETS(p), WINDOW(p), .dilation = TILE(p, dilation),
                                   .ch_mult = p->output_channels / p->input_channels};
}

static size_t depthwise_scratch(const litecheck_params* p) {
  const cmsis_nn_dw_conv_params params = depthwise_params(p);
  return (size_t)arm_depthwise_conv_wrapper_s8_get_buffer_size(&params, DIMS(p->input),
                                                               DIMS(p->second), DIMS(p->output));
}

static const char* depthwise(const litecheck_params* p, const litecheck_buffers* b) {
  const cmsis_nn_dw_conv_params params = depthwise_params(p);
  const cmsis_nn_context context = {b->scratch, (int32_t)depthwise_scratch(p)};
  return reason(arm_depthwise_conv_wrapper_s8(&context, &params, PER_CHANNEL(b), DIMS(p->input),
                                              b->input, DIMS(p->second), b->second, BIAS_DIMS(p),
                                              b->bias, DIMS(p->output), b->output));
}

static cmsis_nn_conv_params conv_params(const litecheck_params* p) {
  return (cmsis_nn_conv_params){OFFSETS(p), WINDOW(p), .dilation = TILE(p, dilation)};
}

static size_t conv_scratch(const litecheck_params* p) {
  const cmsis_nn_conv_params params = conv_params(p);
  return (size_t)arm_convolve_wrapper_s8_get_buffer_size(&params, DIMS(p->input), DIMS(p->second),
                                                         DIMS(p->output));
}

static const char* conv(const litecheck_params* p, const litecheck_buffers* b) {
  const cmsis_nn_conv_params params = conv_params(p);
  const cmsis_nn_context context = {b->scratch, (int32_t)conv_scratch(p)};
  return reason(arm_convolve_wrapper_s8(&context, &params, PER_CHANNEL(b), DIMS(p->input), b->input,
                                        DIMS(p->second), b->second, BIAS_DIMS(p), b->bias,
                                        DIMS(p->output), b->output));
}

static size_t fully_connected_scratch(const litecheck_params* p) {
  return (size_t)arm_fully_connected_s8_get_buffer_size(
      &(cmsis_nn_dims){p->depth, 1, 1, p->output_channels});
}

static const char* fully_connected(const litecheck_params* p, const litecheck_buffers* b) {
  const cmsis_nn_fc_params params = {OFFSETS(p), .filter_offset = -p->second.zero_point,
                                     .activation = ACTIVATION(p)};
  const cmsis_nn_quant_params quantization = {(int32_t*)b->mantissas, (int32_t*)b->shifts,
                                              p->is_per_channel};
  const cmsis_nn_context context = {b->scratch, (int32_t)fully_connected_scratch(p)};
  /* With Helium, the caller must have put the sums of the weights in scratch. */
  if (context.size > 0) {
    arm_vector_sum_s8(b->scratch, p->depth, p->output_channels, b->second, params.input_offset,
                      params.filter_offset, b->bias);
  }
  return reason(arm_fully_connected_wrapper_s8(
      &context, &params, &quantization, &(cmsis_nn_dims){p->rows, 1, 1, p->depth}, b->input,
      &(cmsis_nn_dims){p->depth, 1, 1, p->output_channels}, b->second, BIAS_DIMS(p), b->bias,
      &(cmsis_nn_dims){p->rows, 1, 1, p->output_channels}, b->output));
}

static size_t average_pool_scratch(const litecheck_params* p) {
  return (size_t)arm_avgpool_s8_get_buffer_size(p->window.width.output, p->input_channels);
}

static const char* pool(const litecheck_params* p, const litecheck_buffers* b) {
  const int is_average = p->op == LITECHECK_AVERAGE_POOL_2D;
  const cmsis_nn_pool_params params = {WINDOW(p)};
  const cmsis_nn_dims filter = {1, p->window.height.filter, p->window.width.filter, 1};
  const cmsis_nn_context context = {b->scratch, is_average ? (int32_t)average_pool_scratch(p) : 0};
  return reason((is_average ? arm_avgpool_s8 : arm_max_pool_s8)(
      &context, &params, DIMS(p->input), b->input, &filter, DIMS(p->output), b->output));
}

static const char* add_or_multiply(const litecheck_params* p, const litecheck_buffers* b) {
  if (p->input.count != p->output.count || p->second.count != p->output.count)
    return "it does not broadcast";
  if (p->op == LITECHECK_MUL) {
    return reason(arm_elementwise_mul_s8(b->input, b->second, -p->input.zero_point,
                                         -p->second.zero_point, b->output, p->output.zero_point,
                                         p->multiplier.mantissa, p->multiplier.shift, p->clamp.min,
                                         p->clamp.max, p->output.count));
  }
  return reason(arm_elementwise_add_s8(
      b->input, b->second, -p->input.zero_point, p->left_multiplier.mantissa,
      p->left_multiplier.shift, -p->second.zero_point, p->right_multiplier.mantissa,
      p->right_multiplier.shift, p->input_shift, b->output, p->output.zero_point,
      p->multiplier.mantissa, p->multiplier.shift, p->clamp.min, p->clamp.max, p->output.count));
}

/* It scales differences from the largest input into 5 integer and 26 fraction bits. */
static const char* softmax(const litecheck_params* p, const litecheck_buffers* b) {
  const int32_t shift = p->multiplier.shift + 26;
  if (shift < 0 || shift > 30) return "the scale times beta is out of range";
  arm_softmax_s8(b->input, p->rows, p->depth, p->multiplier.mantissa, shift, -((31 << 26) >> shift),
                 b->output);
  return NULL;
}

static const litecheck_kernel kKernels[] = {
    {LITECHECK_DEPTHWISE_CONV_2D, LITECHECK_INT8, depthwise, depthwise_scratch,
     .over_read = kOverRead},
    {LITECHECK_CONV_2D, LITECHECK_INT8, conv, conv_scratch, .over_read = kOverRead},
    {LITECHECK_FULLY_CONNECTED, LITECHECK_INT8, fully_connected, fully_connected_scratch,
     .over_read = kOverRead},
    {LITECHECK_AVERAGE_POOL_2D, LITECHECK_INT8, pool, average_pool_scratch, .over_read = kOverRead},
    {LITECHECK_MAX_POOL_2D, LITECHECK_INT8, pool, .over_read = kOverRead},
    {LITECHECK_ADD, LITECHECK_INT8, add_or_multiply, .over_read = kOverRead},
    {LITECHECK_MUL, LITECHECK_INT8, add_or_multiply, .over_read = kOverRead},
    {LITECHECK_SOFTMAX, LITECHECK_INT8, softmax, .over_read = kOverRead},
};
LITECHECK_KERNELS(kKernels);
