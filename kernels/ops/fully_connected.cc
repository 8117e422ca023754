#include "kernels/operands.h"
#include "kernels/weighted.h"

namespace litecheck::kernels {

// The input is taken as rows of `depth` values, whatever its shape.
Result<Plan> plan_fully_connected(const Node& node, Rounding rounding) {
  LITECHECK_TRY(check_arity(node, 2, 1, 1));
  const auto options = node.options_or_defaults<schema::FullyConnectedOptionsT>();
  const Tensor& input = node.input(0);
  const Shape& weights = node.input(1).shape;
  LITECHECK_REQUIRE(options.weights_format == 0, "shuffled weights are not supported");
  LITECHECK_REQUIRE(weights.size() == 2 && input.rank() > 0,
                    "the weights must be a matrix, and the input no scalar");
  Result<Plan> plan = plan_weighted({.code = node.code(),
                                     .input = input,
                                     .weights = node.input(1),
                                     .bias = node.has_input(2) ? &node.input(2) : nullptr,
                                     .output = node.output(),
                                     .channel_axis = 0,
                                     .activation = options.activation,
                                     .allows_int8_zero_point = true},
                                    rounding);
  LITECHECK_TRY(plan);
  const int64_t rows = element_count(input.shape) / weights[1];
  LITECHECK_REQUIRE(rows * weights[1] == element_count(input.shape) &&
                        (!options.keeps_rank || input.shape.back() == weights[1]),
                    "the input is not made of rows of {}", weights[1]);
  Shape shape = options.keeps_rank ? input.shape : Shape{saturate_to_int32(rows), 0};
  shape.back() = weights[0];
  LITECHECK_TRY(check_shape(node.output(), shape));
  plan->params.rows = saturate_to_int32(rows);
  plan->params.depth = plan->params.input_channels = weights[1];
  return plan;
}

Result<Eval> reference_fully_connected(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_fully_connected(node, rounding),
      []<typename T>(T, const Plan& plan, const Operands& operands) {
        const int64_t depth = plan.params.depth;
        T* output = operands.output<T>();
        for (int64_t row = 0; row < plan.params.rows; ++row) {
          for (int64_t channel = 0; channel < plan.params.output_channels; ++channel) {
            const auto sum = dot(operands.input<T>(0) + row * depth,
                                 operands.input<WeightOf<T>>(1) + channel * depth, depth, plan);
            *output++ = finish<T>(sum, operands.input<void>(2), channel, plan);
          }
        }
        return EvalStatus{};
      });
}

}  // namespace litecheck::kernels
