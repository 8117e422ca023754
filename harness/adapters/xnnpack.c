/* XNNPACK's operators as a litecheck plug-in, for its API of February 2022 (Debian 12).
 *   cc -shared -fPIC xnnpack.c -lXNNPACK -o xnnpack.so */
#include <litecheck/target.h>
#include <xnnpack.h>

/* XNNPACK's sizes are unsigned, and ours are never negative. */
#pragma GCC diagnostic ignored "-Wsign-conversion"

#define PADDING(w) \
  (w).height.pad_before, (w).width.pad_after, (w).height.pad_after, (w).width.pad_before
#define BOTH(w, field) (w).height.field, (w).width.field
#define SHAPE(w) (w).batches, BOTH(w, input)
#define QUANTIZATION(tensor) (int8_t)(tensor).zero_point, (tensor).scale
#define CODE_LIMITS(p) (int8_t)(p)->clamp.min, (int8_t)(p)->clamp.max
#define REAL_LIMITS(p) (p)->clamp.real_min, (p)->clamp.real_max

/* Runs an operator that has been created and set up without an error, and deletes it. */
static const char* finish(xnn_operator_t op, enum xnn_status status) {
  if (status == xnn_status_success) status = xnn_run_operator(op, NULL);
  if (op != NULL) xnn_delete_operator(op);
  if (status == xnn_status_success) return NULL;
  return status == xnn_status_unsupported_parameter ? "unsupported parameter" : "invalid parameter";
}

/* CONV_2D and DEPTHWISE_CONV_2D, which is a convolution with a group for each input channel. */
static const char* convolution(const litecheck_params* p, const litecheck_buffers* b) {
  const litecheck_window w = p->window;
  const int32_t groups = p->input_channels / p->depth;
  const uint32_t flags = p->op == LITECHECK_CONV_2D ? 0 : XNN_FLAG_DEPTHWISE_CONVOLUTION;
  xnn_operator_t op = NULL;
  enum xnn_status status = xnn_initialize(NULL);
#define GEOMETRY                                                                     \
  PADDING(w), BOTH(w, filter), BOTH(w, stride), BOTH(w, dilation), groups, p->depth, \
      p->output_channels / groups, p->input_channels, p->output_channels
  if (!status && p->input.type == LITECHECK_INT8) {
    status = xnn_create_convolution2d_nhwc_qc8(GEOMETRY, QUANTIZATION(p->input), b->filter_scales,
                                               b->second, b->bias, QUANTIZATION(p->output),
                                               CODE_LIMITS(p), flags, &op);
    if (!status) status = xnn_setup_convolution2d_nhwc_qc8(op, SHAPE(w), b->input, b->output, NULL);
  } else if (!status) {
    status =
        xnn_create_convolution2d_nhwc_f32(GEOMETRY, b->second, b->bias, REAL_LIMITS(p), flags, &op);
    if (!status) status = xnn_setup_convolution2d_nhwc_f32(op, SHAPE(w), b->input, b->output, NULL);
  }
  return finish(op, status);
}

static const char* fully_connected(const litecheck_params* p, const litecheck_buffers* b) {
  xnn_operator_t op = NULL;
  enum xnn_status status = xnn_initialize(NULL);
  if (!status) {
    status = xnn_create_fully_connected_nc_f32(p->depth, p->output_channels, p->depth,
                                               p->output_channels, b->second, b->bias,
                                               REAL_LIMITS(p), 0, &op);
  }
  if (!status) status = xnn_setup_fully_connected_nc_f32(op, p->rows, b->input, b->output, NULL);
  return finish(op, status);
}

static const char* max_pool(const litecheck_params* p, const litecheck_buffers* b) {
  const litecheck_window w = p->window;
  const int32_t channels = p->input_channels;
  xnn_operator_t op = NULL;
  enum xnn_status status = xnn_initialize(NULL);
  if (!status) {
    status = xnn_create_max_pooling2d_nhwc_s8(PADDING(w), BOTH(w, filter), BOTH(w, stride), 1, 1,
                                              channels, channels, channels, CODE_LIMITS(p), 0, &op);
  }
  if (!status) status = xnn_setup_max_pooling2d_nhwc_s8(op, SHAPE(w), b->input, b->output, NULL);
  return finish(op, status);
}

static const litecheck_kernel kKernels[] = {
    {LITECHECK_CONV_2D, LITECHECK_FLOAT32, convolution, .over_read = XNN_EXTRA_BYTES},
    {LITECHECK_CONV_2D, LITECHECK_INT8, convolution, .over_read = XNN_EXTRA_BYTES},
    {LITECHECK_DEPTHWISE_CONV_2D, LITECHECK_FLOAT32, convolution, .over_read = XNN_EXTRA_BYTES},
    {LITECHECK_DEPTHWISE_CONV_2D, LITECHECK_INT8, convolution, .over_read = XNN_EXTRA_BYTES},
    {LITECHECK_FULLY_CONNECTED, LITECHECK_FLOAT32, fully_connected, .over_read = XNN_EXTRA_BYTES},
    {LITECHECK_MAX_POOL_2D, LITECHECK_INT8, max_pool, .over_read = XNN_EXTRA_BYTES},
};
LITECHECK_KERNELS(kKernels);
