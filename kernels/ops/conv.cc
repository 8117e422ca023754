#include "kernels/narrow_weights.h"
#include "kernels/operands.h"
#include "kernels/weighted.h"
#include "kernels/window.h"
#include "model/transpose_bias.h"

namespace litecheck::kernels::conv_ops {
namespace {

Plan with_sizes(Plan plan, const Window& window) {
  plan.params.window = window;
  plan.params.input_channels = plan.params.input.shape[3];
  plan.params.depth = plan.params.second.shape[3];
  return plan;
}

int64_t filter_size_of(const Params& params) {
  return int64_t{params.depth} * params.window.height.filter * params.window.width.filter;
}

template <typename T>
LITECHECK_VECTORIZED void conv(const Plan& plan, const Operands& operands) {
  // So many output channels share each load of the input. A group's last one may be repeated.
  constexpr int64_t kShared = 4;
  const Params params = plan.params;
  T* output = operands.output<T>();
  const auto* filter = operands.input<WeightOf<T>>(1);
  const void* bias = operands.input<void>(2);
  const int64_t filter_size = filter_size_of(params);
  const int64_t group_channels = params.output_channels / (params.input_channels / params.depth);
  for_each_pixel(params.window, [&](int64_t batch, Taps rows, Taps columns) {
    const T* input = operands.input<T>(0);
    for (int64_t group = 0; group < params.output_channels;
         group += group_channels, input += params.depth) {
      const int64_t end = group + group_channels;
      for (int64_t first = group; first < end; first += kShared) {
        std::array<const WeightOf<T>*, kShared> filters{};
        for (size_t i = 0; i < filters.size(); ++i)
          filters[i] = filter + std::min(first + static_cast<int64_t>(i), end - 1) * filter_size;
        std::array<AccumulatorOf<T>, kShared> sums{};
        for_each_tap(params.window, batch, rows, columns, [&](int64_t tap, int64_t pixel) {
          add_dots(input + pixel * params.input_channels, filters, tap * params.depth, params.depth,
                   plan, sums);
        });
        for (int64_t channel = first; channel < std::min(first + kShared, end); ++channel)
          *output++ = finish<T>(sums[static_cast<size_t>(channel - first)], bias, channel, plan);
      }
    }
  });
}

// The window is that of the convolution that it undoes, which slides over its output.
Result<Plan> plan_transposed(const Node& node, const Tensor& input, const Tensor* bias,
                             const schema::TransposeConvOptionsT& options, Rounding rounding) {
  const Shape& filter = node.input(1).shape;
  const Shape& output = node.output().shape;
  LITECHECK_REQUIRE(input.rank() == 4 && filter.size() == 4 && output.size() == 4,
                    "the operands must have rank 4");
  LITECHECK_REQUIRE(input.count() > 0, "the input is empty");
  Result<Plan> weighted = plan_weighted({node.code(), input, node.input(1), bias, node.output(), 0,
                                         options.fused_activation_function},
                                        rounding);
  LITECHECK_TRY(weighted);
  const Result<Window> window =
      plan_window(output[0], {output[1], filter[1], options.stride_h},
                  {output[2], filter[2], options.stride_w}, options.padding);
  LITECHECK_TRY(window);
  LITECHECK_REQUIRE(
      output[3] == filter[0] &&
          input.shape == (Shape{output[0], window->height.output, window->width.output, filter[3]}),
      "no convolution leads from {} to {}", shape_text(output), shape_text(input.shape));
  return with_sizes(std::move(*weighted), *window);
}

// The operands are the output's shape, the filter, the input and the bias.
Result<Plan> plan_transpose_conv(const Node& node, Rounding rounding) {
  const auto* options = node.options<schema::TransposeConvOptionsT>();
  LITECHECK_REQUIRE(options != nullptr, "the options table is missing");
  const Tensor& asked = node.input(0);
  LITECHECK_REQUIRE(asked.type == DataType::INT32 && asked.shape == Shape{4},
                    "the shape operand must be four int32s");
  LITECHECK_REQUIRE(
      !asked.has_data() || std::ranges::equal(asked.data.as<int32_t>(), node.output().shape),
      "the output's shape is not the one asked for");
  return plan_transposed(node, node.input(2), node.optional_input(3), *options, rounding);
}

// A kernel's window names the extents of its own input and output.
Result<Plan> plan_transpose_conv_call(const Node& node, Rounding rounding) {
  Result<Plan> plan = plan_transpose_conv(node, rounding);
  LITECHECK_TRY(plan);
  for (WindowAxis* axis : {&plan->params.window.height, &plan->params.window.width})
    std::swap(axis->input, axis->output);
  plan->bindings = {{slot::kInput, 2}, {slot::kSecond, 1}, {slot::kBias, 3}};
  return plan;
}

// Calls `visit(tap, source)` for each input position whose window lies over the output position.
template <typename Visit>
void for_each_source(const WindowAxis& axis, int64_t position, Visit visit) {
  const int64_t reach = position + axis.pad_before;
  for (int64_t source = std::min<int64_t>(reach / axis.stride, axis.output - 1); source >= 0;
       --source) {
    const int64_t tap = reach - source * axis.stride;
    if (tap >= axis.filter) break;
    visit(tap, source);
  }
}

template <typename T>
void transpose_conv(const Plan& plan, const T* input, const void* bias, const Operands& operands) {
  const Params params = plan.params;
  const WindowAxis& height = params.window.height;
  const WindowAxis& width = params.window.width;
  T* output = operands.output<T>();
  for (int64_t row = 0; row < int64_t{params.window.batches} * height.input; ++row) {
    const T* image = input + row / height.input * height.output * width.output * params.depth;
    for (int64_t x = 0; x < width.input; ++x) {
      for (int64_t channel = 0; channel < params.output_channels; ++channel) {
        const auto* filter = operands.input<WeightOf<T>>(1) + channel * filter_size_of(params);
        AccumulatorOf<T> sum = 0;
        for_each_source(height, row % height.input, [&](int64_t tap_y, int64_t source_y) {
          for_each_source(width, x, [&](int64_t tap_x, int64_t source_x) {
            sum += dot(image + (source_y * width.output + source_x) * params.depth,
                       filter + (tap_y * width.filter + tap_x) * params.depth, params.depth, plan);
          });
        });
        *output++ = finish<T>(sum, bias, channel, plan);
      }
    }
  }
}

Result<Plan> plan_conv(const Node& node, Rounding rounding) {
  const auto* options = node.options<schema::Conv2DOptionsT>();
  LITECHECK_REQUIRE(options != nullptr, "the options table is missing");
  const Shape& input = node.input(0).shape;
  const Shape& filter = node.input(1).shape;
  LITECHECK_REQUIRE(input.size() == 4 && filter.size() == 4,
                    "the input and the filter must have rank 4");
  Result<Plan> weighted =
      plan_weighted({node.code(), node.input(0), node.input(1), node.optional_input(2),
                     node.output(), 0, options->fused_activation_function},
                    rounding);
  LITECHECK_TRY(weighted);
  LITECHECK_REQUIRE(input[3] > 0 && filter[3] > 0 && input[3] % filter[3] == 0 &&
                        filter[0] % (input[3] / filter[3]) == 0,
                    "the channels do not divide into groups");
  const Result<Window> window = plan_window_or_none(
      input[0], {input[1], filter[1], options->stride_h, options->dilation_h_factor},
      {input[2], filter[2], options->stride_w, options->dilation_w_factor}, options->padding);
  LITECHECK_TRY(window);
  LITECHECK_TRY(check_shape(node.output(),
                            {input[0], window->height.output, window->width.output, filter[0]}));
  return with_sizes(std::move(*weighted), *window);
}

Result<Eval> prepare_conv(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_conv(node, rounding),
      []<typename T>(T, const Plan& plan, const Operands& operands) {
        conv<T>(plan, operands);
        return EvalStatus{};
      });
}

Result<Eval> prepare_transpose_conv(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_transpose_conv(node, rounding),
      []<typename T>(T, const Plan& plan, const Operands& operands) -> EvalStatus {
        if (!std::equal(plan.params.output.shape, plan.params.output.shape + 4,
                        operands.input<int32_t>(0)))
          return std::unexpected("the output's shape is not the one asked for");
        transpose_conv(plan, operands.input<T>(2), operands.input<void>(3), operands);
        return {};
      });
}

// MediaPipe's op has no shape operand: the last window ends with the output or its padding.
bool has_implied_extent(const WindowAxis& axis, Padding padding) {
  const int32_t last = axis.output - 1;
  const int32_t tail =
      padding == Padding::SAME ? std::min(axis.filter, last % axis.stride + 1) : axis.filter;
  return axis.input == int64_t{last} * axis.stride + tail;
}

Result<Eval> prepare_transpose_bias(const Node& node, Rounding rounding) {
  const auto options = read_transpose_bias_options(node.custom_options());
  LITECHECK_REQUIRE(options, "the options are not a padding and two strides");
  Result<Plan> planned = plan_transposed(node, node.input(0), &node.input(2), *options, rounding);
  LITECHECK_TRY(planned);
  LITECHECK_REQUIRE(has_implied_extent(planned->params.window.height, options->padding) &&
                        has_implied_extent(planned->params.window.width, options->padding),
                    "the output's shape is not the one that the input implies");
  return [plan = std::move(*planned)](const Operands& operands) {
    transpose_conv(plan, operands.input<float>(0), operands.input<void>(2), operands);
    return EvalStatus{};
  };
}

// Each image has a grid of its own, which is symmetric if the filter has one scale.
template <size_t kInput>
WeightUse conv_use(const Node& node) {
  return {.group_length = element_count(std::span(node.input(kInput).shape).subspan(1)),
          .is_asymmetric = node.input(1).quantization.scales.size() > 1};
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::CONV_2D, kDataWeightsAndBias, kFloatAndQuantized,
       with_any_weights<prepare_conv, conv_use<0>>, plan_conv},
      {OpCode::TRANSPOSE_CONV,
       {{Role::kIndices},
        {Role::kWeights},
        kDataOperand,
        {.role = Role::kBias, .is_optional = true}},
       kFloatAndQuantized,
       with_any_weights<prepare_transpose_conv, conv_use<2>>,
       plan_transpose_conv_call},
      {OpCode::Convolution2DTransposeBias,
       {kDataOperand, {Role::kWeights}, {Role::kBias}},
       kFloatOnly,
       prepare_transpose_bias},
  };
}

}  // namespace litecheck::kernels::conv_ops
