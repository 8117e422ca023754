#include "kernels/narrow_weights.h"
#include "kernels/operands.h"
#include "kernels/weighted.h"
#include "kernels/window.h"

namespace litecheck::kernels::depthwise_conv_ops {
namespace {

template <typename T>
LITECHECK_VECTORIZED void depthwise_conv(const Plan& plan, const Operands& operands) {
  const T* input = operands.input<T>(0);
  const auto* filter = operands.input<WeightOf<T>>(1);
  const void* bias = operands.input<void>(2);
  T* output = operands.output<T>();
  const Window window = plan.params.window;
  const int64_t input_channels = plan.params.input_channels;
  const int64_t channels = plan.params.output_channels;
  const int64_t depth_multiplier = channels / input_channels;
  for (int64_t first = 0; first < channels; first += kChannelRun) {
    const auto count = static_cast<size_t>(std::min(kChannelRun, channels - first));
    std::array<int64_t, kChannelRun> sources{};
    for (size_t i = 0; i < count; ++i)
      sources[i] = (first + static_cast<int64_t>(i)) / depth_multiplier;
    int64_t place = first;
    for_each_pixel(window, [&](int64_t batch, Taps rows, Taps columns) {
      std::array<AccumulatorOf<T>, kChannelRun> sums{};
      for_each_tap(window, batch, rows, columns, [&](int64_t tap, int64_t pixel) {
        const T* values = input + pixel * input_channels;
        const auto* weights = filter + tap * channels + first;
        if (depth_multiplier == 1) {
          for (size_t i = 0; i < count; ++i)
            sums[i] += product((values + first)[i], weights[i], plan);
        } else {
          for (size_t i = 0; i < count; ++i)
            sums[i] += product(values[sources[i]], weights[i], plan);
        }
      });
      for (size_t i = 0; i < count; ++i)
        (output + place)[i] = finish<T>(sums[i], bias, first + static_cast<int64_t>(i), plan);
      place += channels;
    });
  }
}

Result<Plan> plan_depthwise_conv(const Node& node, Rounding rounding) {
  const auto* options = node.options<schema::DepthwiseConv2DOptionsT>();
  LITECHECK_REQUIRE(options != nullptr, "the options table is missing");
  const Tensor& input = node.input(0);
  const Tensor& filter = node.input(1);
  LITECHECK_REQUIRE(input.rank() == 4 && filter.rank() == 4 && filter.shape[0] == 1,
                    "the input must be [N,H,W,C] and the filter [1,H,W,C]");
  Result<Plan> plan = plan_weighted({.code = node.code(),
                                     .input = input,
                                     .weights = filter,
                                     .bias = node.optional_input(2),
                                     .output = node.output(),
                                     .channel_axis = 3,
                                     .activation = options->fused_activation_function,
                                     .allows_narrow_bias = false},
                                    rounding);
  LITECHECK_TRY(plan);
  LITECHECK_REQUIRE(!node.has_input(2) || node.input(2).rank() == 1, "the bias must be a vector");
  const int32_t channels = filter.shape[3];
  LITECHECK_REQUIRE(input.shape[3] > 0 && channels % input.shape[3] == 0,
                    "the filter's {} channels are not a multiple of the input's {}", channels,
                    input.shape[3]);
  const Result<Window> window = plan_window_or_none(
      input.shape[0],
      {input.shape[1], filter.shape[1], options->stride_h, options->dilation_h_factor},
      {input.shape[2], filter.shape[2], options->stride_w, options->dilation_w_factor},
      options->padding);
  LITECHECK_TRY(window);
  LITECHECK_TRY(check_shape(
      node.output(), {window->batches, window->height.output, window->width.output, channels}));
  plan->params.window = *window;
  plan->params.input_channels = input.shape[3];
  plan->params.depth = 1;
  return plan;
}

Result<Eval> prepare_depthwise_conv(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_depthwise_conv(node, rounding),
      []<typename T>(T, const Plan& plan, const Operands& operands) {
        depthwise_conv<T>(plan, operands);
        return EvalStatus{};
      });
}

WeightUse depthwise_use(const Node& node) {
  return {.channel_axis = 3,
          .group_length = element_count(std::span(node.input(0).shape).subspan(1)),
          .is_asymmetric = true};
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::DEPTHWISE_CONV_2D, kDataWeightsAndBias, kFloatAndQuantized,
       with_any_weights<prepare_depthwise_conv, depthwise_use>, plan_depthwise_conv},
  };
}

}  // namespace litecheck::kernels::depthwise_conv_ops
