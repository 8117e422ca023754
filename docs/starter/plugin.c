/* An int8 depthwise convolution as a litecheck plug-in. Replace the body of `depthwise` with a call
 * of your own kernel. The same file runs on a host and on a board. */
#include <litecheck/target.h>

/* accumulator * mantissa * 2^(shift - 31), rounded once. A 64-bit result cannot wrap. */
static int64_t requantize(int32_t accumulator, int32_t mantissa, int32_t shift) {
  const int right = shift > 30 ? 1 : 31 - shift;
  return ((int64_t)accumulator * mantissa + ((int64_t)1 << (right - 1))) >> right;
}

/* Adds one filter tap to the accumulator of every output channel. */
static void add_tap(const litecheck_params* p, const int8_t* pixel, const int8_t* weights,
                    int32_t* sums) {
  const int32_t copies = p->output_channels / p->input_channels;
  for (int32_t channel = 0; channel < p->input_channels; ++channel) {
    const int32_t value = pixel[channel] - p->input.zero_point;
    for (int32_t copy = 0; copy < copies; ++copy) *sums++ += value * *weights++;
  }
}

/* Sums the window of the output pixel (y, x) of one image. */
static void sum_window(const litecheck_params* p, const int8_t* image, const int8_t* filter,
                       int32_t y, int32_t x, int32_t* sums) {
  const litecheck_axis h = p->window.height, w = p->window.width;
  for (int32_t tap_y = 0; tap_y < h.filter; ++tap_y) {
    const int32_t row = y * h.stride - h.pad_before + tap_y * h.dilation;
    for (int32_t tap_x = 0; tap_x < w.filter && row >= 0 && row < h.input; ++tap_x) {
      const int32_t column = x * w.stride - w.pad_before + tap_x * w.dilation;
      if (column < 0 || column >= w.input) continue;
      add_tap(p, image + (row * w.input + column) * p->input_channels,
              filter + (tap_y * w.filter + tap_x) * p->output_channels, sums);
    }
  }
}

static const char* depthwise(const litecheck_params* p, const litecheck_buffers* b) {
  const litecheck_axis h = p->window.height, w = p->window.width;
  const int32_t* bias = b->bias;
  int32_t* sums = b->scratch;
  int8_t* output = b->output;
  for (int32_t batch = 0; batch < p->window.batches; ++batch) {
    const int8_t* image = (const int8_t*)b->input + batch * h.input * w.input * p->input_channels;
    for (int32_t pixel = 0; pixel < h.output * w.output; ++pixel) {
      for (int32_t c = 0; c < p->output_channels; ++c) sums[c] = bias != NULL ? bias[c] : 0;
      sum_window(p, image, b->second, pixel / w.output, pixel % w.output, sums);
      for (int32_t c = 0; c < p->output_channels; ++c) {
        int64_t code = requantize(sums[c], b->mantissas[c], b->shifts[c]) + p->output.zero_point;
        if (code < p->clamp.min) code = p->clamp.min;
        if (code > p->clamp.max) code = p->clamp.max;
        *output++ = (int8_t)code;
      }
    }
  }
  return NULL;
}

static size_t depthwise_scratch(const litecheck_params* p) {
  return (size_t)p->output_channels * sizeof(int32_t);
}

static const litecheck_kernel kKernels[] = {{.op = LITECHECK_DEPTHWISE_CONV_2D,
                                             .type = LITECHECK_INT8,
                                             .run = depthwise,
                                             .scratch_bytes = depthwise_scratch}};
LITECHECK_KERNELS(kKernels);
