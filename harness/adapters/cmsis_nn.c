/* CMSIS-NN's integer kernels as a litecheck plug-in, for a host or a board.
 *   cc -shared -fPIC -I CMSIS-NN/Include cmsis_nn.c libcmsis-nn.a -o cmsis_nn.so
 * A wrapper gets all that TFLite Micro would send it. A function behind one gets what its
 * documentation and that wrapper allow. */
#include "cmsis_nn/activations.h"
#include "cmsis_nn/convolutions.h"
#include "cmsis_nn/matrices.h"
#include "cmsis_nn/moving.h"
#include "cmsis_nn/pools_and_arithmetic.h"
#include "cmsis_nn/recurrent.h"

/* clang-format off */
#define KERNEL(op_name, type_name, name, when, ...) \
  {#name, when, {.op = LITECHECK_##op_name, .type = LITECHECK_##type_name, __VA_ARGS__}}
#define CALL(op, type, name, when) KERNEL(op, type, name, when, .run = name##_call)
#define CALL_WITH(scratch, op, type, name, when) \
  KERNEL(op, type, name, when, .run = name##_call, .scratch_bytes = scratch)
#define CONV_CALL(op, type, name, when) CALL_WITH(name##_scratch, op, type, name, when)

#define ANY NULL
#define POINTWISE "filter_size = 1 and dilation = 1 and groups = 1"
#define ONE_ROW "input_h = 1 and filter_h = 1 and dilation_w = 1 and groups = 1 and channels % 4 = 0"
#define PLAIN_DEPTHWISE "depth_multiplier = 1 and dilation = 1"
#define ONE_SCALE "per_channel = false"
#define SAME_SHAPES "broadcast_pattern = none"
#define SHORT "elements <= 65535"
#define STORED_VALUES "rescales = false and " SHORT
#define STEPS_OF_2_TO_MINUS_12 "input_scale = 0.000244140625"
#define JOINED_AT(axes_after) "rank <= 4 and " SHORT " and axes_after = " #axes_after
#define IN_PLACE .in_place = LITECHECK_IN_PLACE_MUST

static const litecheck_named_kernel kKernels[] = {
    CONV_CALL(CONV_2D, INT8, arm_convolve_wrapper_s8, ANY),
    CONV_CALL(CONV_2D, INT8, arm_convolve_s8, ANY),
    CONV_CALL(CONV_2D, INT8, arm_convolve_1x1_s8_fast, POINTWISE " and stride = 1"),
    CONV_CALL(CONV_2D, INT8, arm_convolve_1x1_s8, POINTWISE),
    CONV_CALL(CONV_2D, INT8, arm_convolve_1_x_n_s8, ONE_ROW),
    CONV_CALL(CONV_2D, INT4, arm_convolve_wrapper_s4, ANY),
    CONV_CALL(CONV_2D, INT4, arm_convolve_s4, "groups = 1"),
    CONV_CALL(CONV_2D, INT4, arm_convolve_1x1_s4_fast, POINTWISE " and stride = 1"),
    CONV_CALL(CONV_2D, INT4, arm_convolve_1x1_s4, POINTWISE),
    CONV_CALL(CONV_2D, INT4, arm_convolve_1_x_n_s4, ONE_ROW),
#ifdef ARM_MATH_MVEI
    CONV_CALL(CONV_2D, INT4, arm_convolve_even_s4,
              "groups = 1 and terms % 2 = 0 and filter_h > 1"),
#endif
    CONV_CALL(CONV_2D, INT16, arm_convolve_wrapper_s16, ANY),

    CONV_CALL(DEPTHWISE_CONV_2D, INT8, arm_depthwise_conv_wrapper_s8, ANY),
    CONV_CALL(DEPTHWISE_CONV_2D, INT8, arm_depthwise_conv_s8, ANY),
    CONV_CALL(DEPTHWISE_CONV_2D, INT8, arm_depthwise_conv_s8_opt, PLAIN_DEPTHWISE " and batch = 1"),
    CONV_CALL(DEPTHWISE_CONV_2D, INT8, arm_depthwise_conv_3x3_s8,
              PLAIN_DEPTHWISE " and batch = 1 and filter_h = 3 and filter_w = 3"),
    CONV_CALL(DEPTHWISE_CONV_2D, INT4, arm_depthwise_conv_wrapper_s4, ANY),
    CONV_CALL(DEPTHWISE_CONV_2D, INT4, arm_depthwise_conv_s4, ANY),
    CONV_CALL(DEPTHWISE_CONV_2D, INT4, arm_depthwise_conv_s4_opt, PLAIN_DEPTHWISE " and batch = 1"),
    CONV_CALL(DEPTHWISE_CONV_2D, INT16, arm_depthwise_conv_wrapper_s16, ANY),
    CONV_CALL(DEPTHWISE_CONV_2D, INT16, arm_depthwise_conv_s16, ANY),
    CONV_CALL(DEPTHWISE_CONV_2D, INT16, arm_depthwise_conv_fast_s16,
              PLAIN_DEPTHWISE " and taps <= 511"),

    CALL_WITH(transpose_conv_scratch, TRANSPOSE_CONV, INT8, arm_transpose_conv_wrapper_s8, ANY),
    /* The size of its scratch is that for the function which the wrapper would pick. */
    CALL_WITH(transpose_conv_scratch, TRANSPOSE_CONV, INT8, arm_transpose_conv_s8, "channels <= 16"),

    CALL_WITH(fully_connected_scratch, FULLY_CONNECTED, INT8, arm_fully_connected_wrapper_s8, ANY),
    CALL_WITH(fully_connected_scratch, FULLY_CONNECTED, INT8, arm_fully_connected_s8, ONE_SCALE),
    CALL_WITH(fully_connected_scratch, FULLY_CONNECTED, INT8, arm_fully_connected_per_channel_s8, ANY),
    CALL_WITH(fully_connected_scratch, FULLY_CONNECTED, INT4, arm_fully_connected_s4, ONE_SCALE),
    CALL_WITH(fully_connected_scratch, FULLY_CONNECTED, INT16, arm_fully_connected_s16,
              ONE_SCALE " and narrow_bias = false"),
    KERNEL(BATCH_MATMUL, INT8, arm_batch_matmul_s8, "rank <= 2",
           .run = batch_matmul, .scratch_bytes = batch_matmul_scratch),
    KERNEL(BATCH_MATMUL, INT16, arm_batch_matmul_s16, "rank <= 2 and right_is_int8 = false",
           .run = batch_matmul, .scratch_bytes = batch_matmul_scratch),

    KERNEL(SVDF, INT8, arm_svdf_s8, "state_type = int8 and state_zero_point = 0",
           .run = svdf, .scratch_bytes = svdf_scratch),
    KERNEL(SVDF, INT8, arm_svdf_state_s16_s8, "state_type = int16",
           .run = svdf, .scratch_bytes = svdf_scratch),
    KERNEL(UNIDIRECTIONAL_SEQUENCE_LSTM, INT8, arm_lstm_unidirectional_s8, ANY,
           .run = lstm, .scratch_bytes = lstm_scratch),
    KERNEL(UNIDIRECTIONAL_SEQUENCE_LSTM, INT8, arm_lstm_unidirectional_s8.stateless, "invocations = 1",
           .run = stateless_lstm, .scratch_bytes = lstm_scratch),
    KERNEL(UNIDIRECTIONAL_SEQUENCE_LSTM, INT16, arm_lstm_unidirectional_s16, ANY,
           .run = lstm, .scratch_bytes = lstm_scratch),
    KERNEL(UNIDIRECTIONAL_SEQUENCE_LSTM, INT16, arm_lstm_unidirectional_s16.stateless, "invocations = 1",
           .run = stateless_lstm, .scratch_bytes = lstm_scratch),

    KERNEL(AVERAGE_POOL_2D, INT8, arm_avgpool_s8, ANY, .run = pool, .scratch_bytes = pool_scratch),
    KERNEL(AVERAGE_POOL_2D, INT16, arm_avgpool_s16, ANY, .run = pool, .scratch_bytes = pool_scratch),
    KERNEL(MAX_POOL_2D, INT8, arm_max_pool_s8, ANY, .run = pool),
    KERNEL(MAX_POOL_2D, INT16, arm_max_pool_s16, ANY, .run = pool),
    CALL(ADD, INT8, arm_elementwise_add_s8, SAME_SHAPES),
    CALL(ADD, INT16, arm_elementwise_add_s16, SAME_SHAPES),
    CALL(MUL, INT8, arm_elementwise_mul_s8, SAME_SHAPES),
    CALL(MUL, INT16, arm_elementwise_mul_s16, SAME_SHAPES),
    KERNEL(MINIMUM, INT8, arm_minimum_s8, "rank <= 4", .run = minimum_or_maximum),
    KERNEL(MAXIMUM, INT8, arm_maximum_s8, "rank <= 4", .run = minimum_or_maximum),

    KERNEL(SOFTMAX, INT8, arm_softmax_s8, ANY, .run = softmax),
    KERNEL(SOFTMAX, INT8, arm_softmax_s8_s16, "output_type = int16", .run = softmax),
    KERNEL(SOFTMAX, UINT8, arm_softmax_u8, ANY, .run = softmax),
    KERNEL(SOFTMAX, INT16, arm_softmax_s16, ANY, .run = softmax_s16),
    KERNEL(RELU, INT8, arm_relu_q7, STORED_VALUES " and input_zero_point = 0", .run = relu, IN_PLACE),
    KERNEL(RELU, INT16, arm_relu_q15, STORED_VALUES, .run = relu, IN_PLACE),
    KERNEL(RELU6, INT8, arm_relu6_s8, STORED_VALUES " and input_zero_point = 0 and input_scale = 1",
           .run = relu, IN_PLACE),
    KERNEL(LOGISTIC, INT16, arm_nn_activation_s16, STEPS_OF_2_TO_MINUS_12, .run = sigmoid_or_tanh),
    KERNEL(TANH, INT16, arm_nn_activation_s16, STEPS_OF_2_TO_MINUS_12, .run = sigmoid_or_tanh),

    KERNEL(RESHAPE, INT8, arm_reshape_s8, ANY, .run = reshape),
    KERNEL(TRANSPOSE, INT8, arm_transpose_s8, "rank >= 1 and rank <= 4", .run = transpose),
    KERNEL(PAD, INT8, arm_pad_s8, "rank <= 4", .run = pad),
    KERNEL(PADV2, INT8, arm_pad_s8, "rank <= 4", .run = pad),
    KERNEL(CONCATENATION, INT8, arm_concatenation_s8_x, JOINED_AT(0), .run = concatenate),
    KERNEL(CONCATENATION, INT8, arm_concatenation_s8_y, JOINED_AT(1), .run = concatenate),
    KERNEL(CONCATENATION, INT8, arm_concatenation_s8_z, JOINED_AT(2), .run = concatenate),
    KERNEL(CONCATENATION, INT8, arm_concatenation_s8_w, JOINED_AT(3), .run = concatenate),
};
/* clang-format on */
LITECHECK_NAMED_KERNELS(kKernels);
