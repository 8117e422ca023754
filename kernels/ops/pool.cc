#include <cmath>
#include <limits>

#include "kernels/activation_range.h"
#include "kernels/operands.h"
#include "kernels/plan.h"
#include "kernels/window.h"
#include "model/vectorized.h"

namespace litecheck::kernels::pool_ops {
namespace {

// What both runtimes allow between the input's scale and the output's.
constexpr double kScaleTolerance = 1e-6;

template <typename T>
struct Average {
  std::conditional_t<std::is_floating_point_v<T>, float, int64_t> sum = 0;

  void add(T value) { sum += value; }
  [[nodiscard]] auto result(int64_t cells) const {
    if constexpr (std::is_floating_point_v<T>) {
      return sum / static_cast<float>(cells);
    } else {
      // Ties go away from the code 0, not from the zero point.
      return (sum < 0 ? sum - cells / 2 : sum + cells / 2) / cells;
    }
  }
};

template <typename T>
struct Maximum {
  T largest = std::numeric_limits<T>::lowest();

  void add(T value) { largest = std::max(largest, value); }
  [[nodiscard]] T result(int64_t /*cells*/) const { return largest; }
};

template <typename T>
struct RootMeanSquare {
  Average<T> squares;

  void add(T value) { squares.add(value * value); }
  [[nodiscard]] T result(int64_t cells) const { return std::sqrt(squares.result(cells)); }
};

template <typename Reduction, typename T>
LITECHECK_VECTORIZED void pool(const Params params, const T* input, T* output) {
  for_each_pixel(params.window, [&](int64_t batch, Taps rows, Taps columns) {
    const int64_t cells = (rows.end - rows.first) * (columns.end - columns.first);
    for (int64_t first = 0; first < params.input_channels; first += kChannelRun) {
      const int64_t count = std::min(kChannelRun, params.input_channels - first);
      std::array<Reduction, kChannelRun> run{};
      Reduction* reductions = run.data();
      for_each_tap(params.window, batch, rows, columns, [&](int64_t /*tap*/, int64_t pixel) {
        const T* values = input + pixel * params.input_channels + first;
        for (int64_t i = 0; i < count; ++i) reductions[i].add(values[i]);
      });
      for (int64_t i = 0; i < count; ++i)
        *output++ = clamp_output<T>(reductions[i].result(cells), params.clamp);
    }
  });
}

Result<Plan> plan_pool(const Node& node, Rounding /*rounding*/) {
  const auto* options = node.options<schema::Pool2DOptionsT>();
  LITECHECK_REQUIRE(options != nullptr, "the options table is missing");
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();

  LITECHECK_TRY(check_activation(input));
  LITECHECK_TRY(check_activation_of(output, input.type));
  LITECHECK_TRY(check_same_quantization(input, output, kScaleTolerance));
  LITECHECK_REQUIRE(input.rank() == 4 && input.shape[3] > 0,
                    "the input must be [N,H,W,C] with a channel or more");
  const Result<Window> window =
      plan_window(input.shape[0], {input.shape[1], options->filter_height, options->stride_h},
                  {input.shape[2], options->filter_width, options->stride_w}, options->padding);
  LITECHECK_TRY(window);
  LITECHECK_TRY(check_shape(
      output, {window->batches, window->height.output, window->width.output, input.shape[3]}));
  const Result<ActivationRange> range =
      activation_range(options->fused_activation_function, output);
  LITECHECK_TRY(range);
  Params params = params_of(node.code(), input, nullptr, nullptr, output);
  params.clamp = *range;
  params.window = *window;
  params.input_channels = params.output_channels = input.shape[3];
  return Plan{params};
}

template <template <typename> typename Reduction, typename... Ts>
Result<Eval> prepare_pool(const Node& node, Rounding rounding) {
  return bind_eval<Ts...>(node, plan_pool(node, rounding),
                          []<typename T>(T, const Plan& plan, const Operands& operands) {
                            pool<Reduction<T>>(plan.params, operands.input<T>(0),
                                               operands.output<T>());
                            return EvalStatus{};
                          });
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::AVERAGE_POOL_2D, kOneInput, kFloatAndQuantized,
       prepare_pool<Average, float, uint8_t, int8_t, int16_t>, plan_pool},
      {OpCode::MAX_POOL_2D, kOneInput, kFloatAndQuantized,
       prepare_pool<Maximum, float, uint8_t, int8_t, int16_t>, plan_pool},
      {OpCode::L2_POOL_2D, kOneInput, kFloatOnly, prepare_pool<RootMeanSquare, float>, plan_pool},
  };
}

}  // namespace litecheck::kernels::pool_ops
