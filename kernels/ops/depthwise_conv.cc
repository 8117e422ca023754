#include "kernels/ops/depthwise_conv.h"

#include "kernels/operands.h"

namespace litecheck::kernels {
namespace {

constexpr int32_t kChannelAxis = 3;

Status check_filter(const Tensor& filter, DataType input_type) {
  if (input_type == DataType::FLOAT32 || input_type == DataType::UINT8) {
    return check_activation_of(filter, input_type);
  }
  LITECHECK_REQUIRE(filter.type == DataType::INT8, "the filter is {}, not int8",
                    type_name(filter.type));
  const Quantization& quantization = filter.quantization;
  LITECHECK_TRY(check_scales(quantization));
  LITECHECK_REQUIRE(quantization.scales.size() == 1 ||
                        (quantization.axis == kChannelAxis &&
                         std::ssize(quantization.scales) == filter.shape[kChannelAxis]),
                    "the filter needs one scale, or one for each channel on axis 3");
  LITECHECK_REQUIRE(
      std::ranges::count(quantization.zero_points, 0) == std::ssize(quantization.scales),
      "an int8 filter's zero points must be 0");
  return {};
}

Status check_bias(const Tensor& bias, DataType input_type, int32_t channels) {
  DataType expected = DataType::INT32;
  if (input_type == DataType::FLOAT32) expected = DataType::FLOAT32;
  if (input_type == DataType::INT16) expected = DataType::INT64;
  LITECHECK_REQUIRE(bias.type == expected, "the bias is {}, not {}", type_name(bias.type),
                    type_name(expected));
  LITECHECK_REQUIRE(bias.shape == Shape{channels}, "the bias has shape {}, not [{}]",
                    shape_text(bias.shape), channels);
  LITECHECK_REQUIRE(expected == DataType::FLOAT32 ||
                        std::ranges::all_of(bias.quantization.zero_points,
                                            [](int64_t zero_point) { return zero_point == 0; }),
                    "the bias's zero points must be 0");
  return {};
}

Result<std::vector<Multiplier>> channel_multipliers(const Node& node, int32_t channels) {
  std::vector<Multiplier> multipliers;
  if (!is_quantized(node.input(0).type)) return multipliers;
  multipliers.reserve(static_cast<size_t>(channels));
  for (const double filter_scale : node.input(1).quantization.scales) {
    const Result<Multiplier> multiplier =
        quantize_multiplier(node.input(0).scale() * filter_scale / node.output().scale());
    LITECHECK_TRY(multiplier);
    multipliers.push_back(*multiplier);
  }
  multipliers.resize(static_cast<size_t>(channels), Multiplier(multipliers.front()));
  return multipliers;
}

template <typename T>
struct Types {
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;
  static constexpr bool kIs16x8 = std::is_same_v<T, int16_t>;
  using Weight = std::conditional_t<kIs16x8, int8_t, T>;
  using Bias = std::conditional_t<kIsFloat, float, std::conditional_t<kIs16x8, int64_t, int32_t>>;
  using Product = std::conditional_t<kIsFloat, float, int32_t>;
  // 64 bits hold the sum over any filter that passes the model's limits.
  using Accumulator = std::conditional_t<kIsFloat, float, int64_t>;
};

template <typename T>
T finish(typename Types<T>::Accumulator sum, typename Types<T>::Bias bias,
         const DepthwisePlan& plan, int64_t channel) {
  const DepthwiseParams& params = plan.params;
  if constexpr (Types<T>::kIsFloat) {
    return clamp_output<T>(sum + bias, params.range);
  } else {
    const Multiplier multiplier = plan.multipliers[static_cast<size_t>(channel)];
    sum += std::clamp<int64_t>(bias, INT64_MIN / 2, INT64_MAX / 2);
    const int64_t steps = Types<T>::kIs16x8
                              ? rescale_wide(sum, multiplier)
                              : rescale(saturate_to_int32(sum), multiplier, params.rounding);
    return clamp_output<T>(steps + params.output_zero_point, params.range);
  }
}

template <typename T>
void depthwise_conv(const DepthwisePlan& plan, const Operands& operands) {
  using Product = typename Types<T>::Product;
  const DepthwiseParams params = plan.params;
  const T* input = operands.input<T>(0);
  const auto* filter = operands.input<typename Types<T>::Weight>(1);
  const auto* bias = operands.input<typename Types<T>::Bias>(2);
  T* output = operands.output<T>();
  const Sweep height = params.window.height.sweep;
  const Sweep width = params.window.width.sweep;
  const int64_t channels = int64_t{params.input_channels} * params.depth_multiplier;
  const auto input_zero = static_cast<Product>(params.input_zero_point);
  const auto filter_zero = static_cast<Product>(params.filter_zero_point);

  for_each_pixel(params.window, [&](int64_t batch, Taps rows, Taps columns) {
    int64_t channel = 0;
    for (int64_t source = 0; source < params.input_channels; ++source) {
      for (int32_t copy = 0; copy < params.depth_multiplier; ++copy, ++channel) {
        typename Types<T>::Accumulator sum = 0;
        for (int64_t row = rows.first; row < rows.end; ++row) {
          const int64_t y = batch * height.input + rows.origin + row * height.dilation;
          for (int64_t column = columns.first; column < columns.end; ++column) {
            const int64_t pixel = y * width.input + columns.origin + column * width.dilation;
            sum += (input[pixel * params.input_channels + source] - input_zero) *
                   (filter[(row * width.filter + column) * channels + channel] - filter_zero);
          }
        }
        *output++ = finish<T>(sum, bias == nullptr ? 0 : bias[channel], plan, channel);
      }
    }
  });
}

}  // namespace

Result<DepthwisePlan> plan_depthwise_conv(const Node& node, Rounding rounding) {
  LITECHECK_TRY(check_arity(node, 2, 1, 1));
  const auto* options = node.options<schema::DepthwiseOptionsT>();
  LITECHECK_REQUIRE(options != nullptr, "the options table is missing");
  const Tensor& input = node.input(0);
  const Tensor& filter = node.input(1);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_activation(input));
  LITECHECK_TRY(check_activation_of(output, input.type));
  LITECHECK_REQUIRE(input.rank() == 4 && filter.rank() == 4 && filter.shape[0] == 1,
                    "the input must be [N,H,W,C] and the filter [1,H,W,C]");
  const int32_t input_channels = input.shape[kChannelAxis];
  const int32_t channels = filter.shape[kChannelAxis];
  LITECHECK_REQUIRE(input_channels > 0 && channels > 0 && channels % input_channels == 0,
                    "the filter's {} channels are not a multiple of the input's {}", channels,
                    input_channels);
  LITECHECK_TRY(check_filter(filter, input.type));
  if (node.has_input(2)) LITECHECK_TRY(check_bias(node.input(2), input.type, channels));

  const Result<Window> window = plan_window(
      input.shape[0], {input.shape[1], filter.shape[1], options->stride_h, options->dilation_h},
      {input.shape[2], filter.shape[2], options->stride_w, options->dilation_w}, options->padding);
  LITECHECK_TRY(window);
  LITECHECK_TRY(check_shape(
      output, {window->batches, window->height.output, window->width.output, channels}));
  const Result<ActivationRange> range = activation_range(options->activation, output);
  LITECHECK_TRY(range);
  Result<std::vector<Multiplier>> multipliers = channel_multipliers(node, channels);
  LITECHECK_TRY(multipliers);
  return DepthwisePlan{{.window = *window,
                        .input_channels = input_channels,
                        .depth_multiplier = channels / input_channels,
                        .input_zero_point = zero_point_of(input),
                        .filter_zero_point = zero_point_of(filter),
                        .output_zero_point = zero_point_of(output),
                        .range = *range,
                        .rounding = rounding},
                       std::move(*multipliers)};
}

Result<Eval> reference_depthwise_conv(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_depthwise_conv(node, rounding),
      []<typename T>(T, const DepthwisePlan& plan, const Operands& operands) {
        depthwise_conv<T>(plan, operands);
        return EvalStatus{};
      });
}

}  // namespace litecheck::kernels
