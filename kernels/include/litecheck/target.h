/* How your kernels meet litecheck. Define `litecheck_plugin`, and either build a shared library
 * for `--target plugin:PATH` or link it with litecheck_device.c for a board. C99, or any C++. */
#ifndef LITECHECK_TARGET_H
#define LITECHECK_TARGET_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises when a field moves or changes its meaning. A plug-in built for another version is refused.
 * The structs that litecheck fills may grow at their ends, for calls that did not exist before. */
#define LITECHECK_ABI_VERSION 1
/* In its place, it says that `kernels` points to a list of litecheck_named_kernel. */
#define LITECHECK_ABI_VERSION_NAMED (0x100 + LITECHECK_ABI_VERSION)

#ifdef __GNUC__
#define LITECHECK_EXPORT __attribute__((visibility("default")))
#else
#define LITECHECK_EXPORT
#endif

/* Ops and types have their numbers in the .tflite format. */
enum litecheck_op {
  LITECHECK_ADD = 0,
  LITECHECK_AVERAGE_POOL_2D = 1,
  LITECHECK_CONCATENATION = 2,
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
  LITECHECK_RESHAPE = 22,
  LITECHECK_SOFTMAX = 25,
  LITECHECK_SVDF = 27,
  LITECHECK_TANH = 28,
  LITECHECK_PAD = 34,
  LITECHECK_TRANSPOSE = 39,
  LITECHECK_MEAN = 40,
  LITECHECK_SUB = 41,
  LITECHECK_DIV = 42,
  LITECHECK_UNIDIRECTIONAL_SEQUENCE_LSTM = 44,
  LITECHECK_PRELU = 54,
  LITECHECK_MAXIMUM = 55,
  LITECHECK_MINIMUM = 57,
  LITECHECK_PADV2 = 60,
  LITECHECK_TRANSPOSE_CONV = 67,
  LITECHECK_SUM = 74,
  LITECHECK_REDUCE_MAX = 82,
  LITECHECK_REDUCE_MIN = 89,
  LITECHECK_LEAKY_RELU = 98,
  LITECHECK_SQUARED_DIFFERENCE = 99,
  LITECHECK_HARD_SWISH = 117,
  LITECHECK_BATCH_MATMUL = 126
};

enum litecheck_type {
  LITECHECK_FLOAT32 = 0,
  LITECHECK_INT32 = 2,
  LITECHECK_UINT8 = 3,
  LITECHECK_INT64 = 4,
  LITECHECK_INT16 = 7,
  LITECHECK_INT8 = 9,
  /* Of weights only: two to a byte, the first in the low half, with no padding between rows. */
  LITECHECK_INT4 = 17
};

/* ---- A kernel's parameters: what Prepare has worked out. Every field is 32 bits wide. ---- */

#define LITECHECK_MAX_RANK 8
#define LITECHECK_BROADCAST_RANK 6
#define LITECHECK_MAX_PARTS 16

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

/* Tap t of output position p reads input position p * stride - pad_before + t * dilation. In
 * TRANSPOSE_CONV, tap t of input position p adds to that position of the output, if there is one.
 */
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

/* One input of CONCATENATION. Only in uint8 may its quantization differ from the output's. */
typedef struct litecheck_part {
  int32_t extent; /* Along the axis; it may be 0. */
  float scale;
  int32_t zero_point;
} litecheck_part;

/* SVDF has output_channels * rank filters, in the order of the outputs that they add to. The state
 * is [rows, filters, memory], oldest first. Each call moves it one place, and appends the input
 * times `second`, which is [filters, depth]. An output is its bias, plus its filters' states times
 * their time weights, which are [filters, memory]. */
typedef struct litecheck_svdf {
  int32_t rank;
  int32_t memory;
  litecheck_tensor state; /* Its type is that of the time weights too. */
  float time_scale;
  /* To steps of the state. `multiplier` leads from there, times the time weights, to the output. */
  litecheck_multiplier feature_multiplier;
} litecheck_svdf;

enum litecheck_gate {
  LITECHECK_INPUT_GATE = 0,
  LITECHECK_FORGET_GATE = 1,
  LITECHECK_CELL_GATE = 2,
  LITECHECK_OUTPUT_GATE = 3
};

/* The multipliers lead to steps of 2^-12, in which the two sums are added. The first has the bias.
 */
typedef struct litecheck_gate_params {
  float input_scale;
  float recurrent_scale;
  litecheck_multiplier input_multiplier;
  litecheck_multiplier recurrent_multiplier;
} litecheck_gate_params;

/* The plain LSTM: four gates and tanh, with no peepholes, projection or normalization. It has
 * output_channels cells, and its input is [rows, time_steps, depth]. `second` and `bias` in
 * litecheck_params describe each gate's input weights and bias. */
typedef struct litecheck_lstm {
  int32_t time_steps;
  int32_t is_time_major; /* If so, the first two axes of the input and the output are swapped. */
  litecheck_gate_params gates[4];
  float cell_scale; /* In the quantized types the cells are int16, and this is a power of two. */
  litecheck_clamp cell_clamp;
  /* With each curve's result in steps of 2^-15:
   *   cell   = forget * cell * forget_multiplier + input * cell_gate * input_multiplier
   *   output = output_gate * tanh(cell) * output_multiplier */
  litecheck_multiplier forget_multiplier;
  litecheck_multiplier input_multiplier;
  litecheck_multiplier output_multiplier;
} litecheck_lstm;

/* Ignore the fields that an op has no use for. */
typedef struct litecheck_params {
  int32_t op;
  litecheck_tensor input;
  /* The filter, the weights or the right operand. With several scales this has the first. For PAD
   * and PADV2 it is the one value that fills. */
  litecheck_tensor second;
  /* Its count is 0 if there is none. With int16 input it is int64, or more rarely int32. */
  litecheck_tensor bias;
  litecheck_tensor output;
  litecheck_clamp clamp;

  litecheck_window window;
  /* CONV_2D's filter is [output_channels, H, W, depth], in input_channels / depth groups.
   * DEPTHWISE_CONV_2D's is [1, H, W, output_channels], with depth 1: output channel c reads input
   * channel c / (output_channels / input_channels). FULLY_CONNECTED takes `rows` of `depth` values
   * and weights of [output_channels, depth]. SOFTMAX normalizes each of `rows` of `depth`.
   * TRANSPOSE_CONV's filter is as CONV_2D's, in one group. BATCH_MATMUL multiplies [rows, depth] by
   * [depth, output_channels], and its `broadcast` counts whole matrices. A reduction makes `rows`
   * results of `depth` values each. CONCATENATION's tensors are [rows, extent, depth]. */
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
   *   BATCH_MATMUL        (the sum of a * b) * multiplier
   *   MEAN, SUM           (the sum of a) * multiplier
   *   ADD, SUB            (x + y) * multiplier, (x - y) * multiplier
   *   SQUARED_DIFFERENCE  (x - y)^2 * multiplier
   * where x = (a << input_shift) * left_multiplier and y = (b << input_shift) * right_multiplier.
   * The pools, MINIMUM and MAXIMUM work on stored values, as all their tensors are quantized alike.
   * SOFTMAX's multiplier is input.scale * factor. Filters have theirs in litecheck_buffers. */
  litecheck_multiplier multiplier;
  litecheck_multiplier left_multiplier;
  litecheck_multiplier right_multiplier;
  int32_t input_shift;

  /* Which entry of a list of named kernels is called; 0 in a list without names. */
  int32_t kernel_index;
  /* BATCH_MATMUL: whether an operand's matrices are stored transposed. */
  int32_t transposes_left;
  int32_t transposes_right;
  /* TRANSPOSE: axis i of the output is axis permutation[i] of the input. */
  int32_t permutation[LITECHECK_MAX_RANK];
  /* MEAN, SUM, REDUCE_MAX and REDUCE_MIN, for each axis of the input. */
  int32_t is_reduced[LITECHECK_MAX_RANK];
  /* PAD and PADV2, for each axis. */
  int32_t pad_before[LITECHECK_MAX_RANK];
  int32_t pad_after[LITECHECK_MAX_RANK];
  /* CONCATENATION. The axis is never negative, and `input` is the first part. */
  int32_t axis;
  int32_t part_count;
  litecheck_part parts[LITECHECK_MAX_PARTS];
  litecheck_svdf svdf;
  litecheck_lstm lstm;
} litecheck_params;

typedef struct litecheck_gate_buffers {
  const void* input_weights;     /* [output_channels, depth] */
  const void* recurrent_weights; /* [output_channels, output_channels] */
  const void* bias;
} litecheck_gate_buffers;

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

  /* What the last call of a sequence left, and the real value 0 before the first. The LSTM's
   * `state` is its latest output. Both of its states are [rows, output_channels]. */
  void* state;
  void* cell_state;
  const void* time_weights;
  litecheck_gate_buffers gates[4];
  const void* parts[LITECHECK_MAX_PARTS];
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
  int32_t type; /* Of the input; or LITECHECK_INT4, for int4 weights on int8 data. */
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

/* An op and type may have several of these, and each gets cases of its own. */
typedef struct litecheck_named_kernel {
  /* Of letters, digits and "_.:-". Several ops and types may share one. */
  const char* name;
  /* What every call meets, such as "filter_size = 1 and channels % 4 = 0"; NULL for any call. */
  const char* when;
  litecheck_kernel kernel;
} litecheck_named_kernel;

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

/* Define `litecheck_plugin` from an array of litecheck_kernel, from one of litecheck_named_kernel,
 * or from the two functions. */
#define LITECHECK_KERNELS(kernels)                                             \
  const litecheck_target litecheck_plugin = {LITECHECK_ABI_VERSION, (kernels), \
                                             sizeof(kernels) / sizeof((kernels)[0]), NULL, NULL}
#define LITECHECK_NAMED_KERNELS(kernels)                                                  \
  const litecheck_target litecheck_plugin = {LITECHECK_ABI_VERSION_NAMED,                 \
                                             (const litecheck_kernel*)&(kernels)[0].name, \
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
