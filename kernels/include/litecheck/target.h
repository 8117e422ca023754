/* How your kernels meet litecheck. Define `litecheck_plugin`, and either build a shared library
 * for `--target plugin:PATH` or link it with litecheck_device.c for a board. C99, or any C++. */
#ifndef LITECHECK_TARGET_H
#define LITECHECK_TARGET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises whenever a struct below changes. A plug-in built for another version is refused. */
#define LITECHECK_ABI_VERSION 1

#ifdef __GNUC__
#define LITECHECK_EXPORT __attribute__((visibility("default")))
#else
#define LITECHECK_EXPORT
#endif

/* Ops and types have their numbers in the .tflite format. */
enum litecheck_op {
  LITECHECK_ADD = 0,
  LITECHECK_AVERAGE_POOL_2D = 1,
  LITECHECK_CONV_2D = 3,
  LITECHECK_DEPTHWISE_CONV_2D = 4,
  LITECHECK_FULLY_CONNECTED = 9,
  LITECHECK_L2_POOL_2D = 12,
  LITECHECK_LOGISTIC = 14,
  LITECHECK_MAX_POOL_2D = 17,
  LITECHECK_MUL = 18,
  LITECHECK_RELU = 19,
  LITECHECK_RELU_N1_TO_1 = 20,
  LITECHECK_RELU6 = 21,
  LITECHECK_SOFTMAX = 25,
  LITECHECK_TANH = 28,
  LITECHECK_SUB = 41,
  LITECHECK_DIV = 42,
  LITECHECK_PRELU = 54,
  LITECHECK_MAXIMUM = 55,
  LITECHECK_MINIMUM = 57,
  LITECHECK_LEAKY_RELU = 98,
  LITECHECK_SQUARED_DIFFERENCE = 99,
  LITECHECK_HARD_SWISH = 117
};

enum litecheck_type {
  LITECHECK_FLOAT32 = 0,
  LITECHECK_INT32 = 2,
  LITECHECK_UINT8 = 3,
  LITECHECK_INT64 = 4,
  LITECHECK_INT16 = 7,
  LITECHECK_INT8 = 9
};

/* ---- A kernel's parameters: what Prepare has worked out. Every field is 32 bits wide. ---- */

#define LITECHECK_MAX_RANK 8
#define LITECHECK_BROADCAST_RANK 6

/* A stored value stands for scale * (value - zero_point). Zero points are never negated: where a
 * library wants an input offset, pass -zero_point. float32 and int32 have 1 and 0. */
typedef struct litecheck_tensor {
  int32_t type;
  float scale;
  int32_t zero_point;
  int32_t count;
  int32_t rank;
  int32_t shape[LITECHECK_MAX_RANK];
} litecheck_tensor;

/* Stands for mantissa * 2^(shift - 31), so a positive shift is to the left. The mantissa is 0, or
 * in [2^30, 2^31). */
typedef struct litecheck_multiplier {
  int32_t mantissa;
  int32_t shift;
} litecheck_multiplier;

/* The limits of an output, from its activation and its type. Float kernels use the real pair,
 * which may be infinite. Integer kernels use the codes, after adding the output's zero point. */
typedef struct litecheck_clamp {
  float real_min;
  float real_max;
  int32_t min;
  int32_t max;
} litecheck_clamp;

/* Tap t of output position p reads input position p * stride - pad_before + t * dilation. */
typedef struct litecheck_axis {
  int32_t input;
  int32_t filter;
  int32_t stride;
  int32_t dilation;
  int32_t output;
  int32_t pad_before;
  int32_t pad_after; /* One more than pad_before where the total is odd. */
} litecheck_axis;

/* For the convolutions and pools. Tensors are NHWC. Padding counts as the real value 0 in a
 * convolution; it is no part of a pool's window, nor of its divisor. */
typedef struct litecheck_window {
  int32_t batches;
  litecheck_axis height;
  litecheck_axis width;
} litecheck_window;

/* Steps are in elements, and 0 along an axis where that operand is stretched. */
typedef struct litecheck_broadcast_axis {
  int32_t extent;
  int32_t left_step;
  int32_t right_step;
} litecheck_broadcast_axis;

/* The output's shape with ones in front. */
typedef struct litecheck_broadcast {
  litecheck_broadcast_axis axes[LITECHECK_BROADCAST_RANK];
} litecheck_broadcast;

/* Ignore the fields that an op has no use for. */
typedef struct litecheck_params {
  int32_t op;
  litecheck_tensor input;
  /* The filter, the weights or the right operand. With several scales this has the first. */
  litecheck_tensor second;
  /* Its count is 0 if there is none. With int16 input it is int64, or more rarely int32. */
  litecheck_tensor bias;
  litecheck_tensor output;
  litecheck_clamp clamp;

  litecheck_window window;
  /* CONV_2D's filter is [output_channels, H, W, depth], in input_channels / depth groups.
   * DEPTHWISE_CONV_2D's is [1, H, W, output_channels], with depth 1: output channel c reads input
   * channel c / (output_channels / input_channels). FULLY_CONNECTED takes `rows` of `depth` values
   * and weights of [output_channels, depth]. SOFTMAX normalizes each of `rows` of `depth`. */
  int32_t input_channels;
  int32_t output_channels;
  int32_t rows;
  int32_t depth;
  /* Whether the filter has a scale for each output channel. */
  int32_t is_per_channel;
  /* SOFTMAX's beta or LEAKY_RELU's alpha. */
  float factor;
  litecheck_broadcast broadcast;

  /* For quantized types, with a and b in steps from their zero points. The result is in steps too.
   *   the RELUs           a * multiplier
   *   LEAKY_RELU          a >= 0 ? a * left_multiplier : a * sign(factor) * multiplier
   *   PRELU               a >= 0 ? a * left_multiplier : a * b * multiplier
   *   MUL, DIV            a * b * multiplier, a / b * multiplier
   *   ADD, SUB            (x + y) * multiplier, (x - y) * multiplier
   *   SQUARED_DIFFERENCE  (x - y)^2 * multiplier
   * where x = (a << input_shift) * left_multiplier and y = (b << input_shift) * right_multiplier.
   * The pools, MINIMUM and MAXIMUM work on stored values, as all their tensors are quantized alike.
   * SOFTMAX's multiplier is input.scale * factor. Filters have theirs in litecheck_buffers. */
  litecheck_multiplier multiplier;
  litecheck_multiplier left_multiplier;
  litecheck_multiplier right_multiplier;
  int32_t input_shift;
} litecheck_params;

/* litecheck owns all of these. They move and change between calls, so keep no pointer. */
typedef struct litecheck_buffers {
  const void* input;
  const void* second;
  const void* bias; /* NULL if there is none. */
  /* For a quantized filter, one of each for every output channel, even where they are all alike:
   * the multiplier from accumulator to output steps, and the filter's scale. */
  const int32_t* mantissas;
  const int32_t* shifts;
  const float* filter_scales;
  void* output;
  void* scratch; /* Exactly as many bytes as the kernel asked for; NULL for none. */
} litecheck_buffers;

/* ---- A library of kernels ---- */

enum litecheck_in_place {
  LITECHECK_IN_PLACE_NEVER = 0,
  LITECHECK_IN_PLACE_MAY = 1, /* `output` may be `input` where they have the same shape. */
  LITECHECK_IN_PLACE_MUST = 2 /* It always is, and has room for the larger of the two. */
};

#define LITECHECK_MAX_ALIGNMENT 256
#define LITECHECK_MAX_OVER_READ 4096

typedef struct litecheck_kernel {
  int32_t op;
  int32_t type; /* Of the input. */
  /* Returns NULL when done, or why it refuses this call, in text that outlives the call. */
  const char* (*run)(const litecheck_params* params, const litecheck_buffers* buffers);
  /* The rest may be left 0. */
  size_t (*scratch_bytes)(const litecheck_params* params);
  /* What every buffer's address must be a multiple of: a power of two. Whatever it says, elements
   * are aligned to their size, and scratch to 8 bytes. */
  uint32_t alignment;
  /* How many bytes past the end of a buffer it may read, without its results depending on them. */
  uint32_t over_read;
  uint32_t in_place;
} litecheck_kernel;

/* ---- A whole runtime ---- */

typedef struct litecheck_bytes {
  const void* data;
  size_t size;
} litecheck_bytes;

typedef struct litecheck_request {
  litecheck_bytes model;         /* A .tflite file, aligned to 16 bytes. */
  const litecheck_bytes* inputs; /* In the subgraph's order. */
  size_t input_count;
  void* arena; /* Aligned to 16 bytes, and full of noise. */
  size_t arena_size;
  /* Call it once for each of the subgraph's outputs, in order. It copies what it is given. */
  void (*add_output)(const struct litecheck_request* request, const int32_t* shape, size_t rank,
                     const void* data, size_t size);
  void* context; /* litecheck's own. */
} litecheck_request;

/* Optional: define it to have sequences checked. It invokes the model of the last `run_model`
 * again, with its state kept. The model and the arena are where and as that call left them. Each
 * input's shape is a list of int32_t; resize an input whose shape has changed, or refuse. */
LITECHECK_EXPORT const char* litecheck_run_again(const litecheck_request* request,
                                                 const litecheck_bytes* shapes);

/* ---- The plug-in: either kernels, or a runtime ---- */

typedef struct litecheck_target {
  uint32_t abi_version; /* LITECHECK_ABI_VERSION */
  const litecheck_kernel* kernels;
  size_t kernel_count;
  /* Returns NULL when done, or why it refuses the model, in text that outlives the call. */
  const char* (*run_model)(const litecheck_request* request);
  /* Optional: the arena that `run_model` wants, given the bytes of all tensors together. */
  size_t (*arena_bytes)(size_t tensor_bytes, size_t tensor_count);
} litecheck_target;

extern LITECHECK_EXPORT const litecheck_target litecheck_plugin;

/* Define `litecheck_plugin` from an array of litecheck_kernel, or from the two functions. */
#define LITECHECK_KERNELS(kernels)                                             \
  const litecheck_target litecheck_plugin = {LITECHECK_ABI_VERSION, (kernels), \
                                             sizeof(kernels) / sizeof((kernels)[0]), NULL, NULL}
#define LITECHECK_RUNTIME(run_model, arena_bytes)                                         \
  const litecheck_target litecheck_plugin = {LITECHECK_ABI_VERSION, NULL, 0, (run_model), \
                                             (arena_bytes)}

/* ---- On a board, with litecheck_device.c ---- */

/* Yours to write. Both block until all bytes have moved; reading returns 0 if no more will come. */
int litecheck_read(void* bytes, size_t count);
void litecheck_write(const void* bytes, size_t count);

/* Answers requests for litecheck_plugin's kernels or runtime until the input ends. Cases are sized
 * to fit in `memory`, which should be 4 KiB or more, and a runtime's arena on top of that. */
void litecheck_device_serve(void* memory, size_t size);

#ifdef __cplusplus
}
#endif

#endif /* LITECHECK_TARGET_H */
