#include "kernels/narrow_weights.h"
#include "kernels/operands.h"
#include "kernels/weighted.h"

namespace litecheck::kernels::fully_connected_ops {
namespace {

// The input is taken as rows of `depth` values, whatever its shape.
Result<Plan> plan_fully_connected(const Node& node, Rounding rounding) {
  const auto options = node.options_or_defaults<schema::FullyConnectedOptionsT>();
  const Tensor& input = node.input(0);
  const Shape& weights = node.input(1).shape;
  LITECHECK_REQUIRE(options.weights_format == 0, "shuffled weights are not supported");
  LITECHECK_REQUIRE(weights.size() == 2 && input.rank() > 0,
                    "the weights must be a matrix, and the input no scalar");
  Result<Plan> plan = plan_weighted({.code = node.code(),
                                     .input = input,
                                     .weights = node.input(1),
                                     .bias = node.optional_input(2),
                                     .output = node.output(),
                                     .channel_axis = 0,
                                     .activation = options.fused_activation_function,
                                     .allows_int8_zero_point = true,
                                     .allows_uint8_to_int16 = true},
                                    rounding);
  LITECHECK_TRY(plan);
  const bool is_made_of_rows = options.keep_num_dims || weights[1] == 0;
  const int64_t rows = is_made_of_rows
                           ? element_count(std::span(input.shape).first(input.shape.size() - 1))
                           : element_count(input.shape) / weights[1];
  LITECHECK_REQUIRE(is_made_of_rows ? input.shape.back() == weights[1]
                                    : rows * weights[1] == element_count(input.shape),
                    "the input is not made of rows of {}", weights[1]);
  Shape shape = options.keep_num_dims ? input.shape : Shape{saturate_to_int32(rows), 0};
  shape.back() = weights[0];
  LITECHECK_TRY(check_shape(node.output(), shape));
  plan->params.rows = saturate_to_int32(rows);
  plan->params.depth = plan->params.input_channels = weights[1];
  return plan;
}

template <typename T, typename Output>
LITECHECK_VECTORIZED EvalStatus fully_connected(const Plan& plan, const Operands& operands) {
  const int64_t depth = plan.params.depth;
  auto* output = operands.output<Output>();
  for (int64_t row = 0; row < plan.params.rows; ++row) {
    for (int64_t channel = 0; channel < plan.params.output_channels; ++channel) {
      const auto sum = dot(operands.input<T>(0) + row * depth,
                           operands.input<WeightOf<T>>(1) + channel * depth, depth, plan);
      *output++ = finish<T, Output>(sum, operands.input<void>(2), channel, plan);
    }
  }
  return {};
}

Result<Eval> prepare_fully_connected(const Node& node, Rounding rounding) {
  Result<Plan> planned = plan_fully_connected(node, rounding);
  if (planned && node.output().type != node.input(0).type)
    return std::bind_front(fully_connected<uint8_t, int16_t>, std::move(*planned));
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, std::move(planned), []<typename T>(T, const Plan& plan, const Operands& operands) {
        return fully_connected<T, T>(plan, operands);
      });
}

WeightUse fully_connected_use(const Node& node) {
  return {.group_length = node.input(1).shape[1],
          .is_asymmetric = asks_for_asymmetric_inputs(node)};
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::FULLY_CONNECTED, kDataWeightsAndBias, kFloatAndQuantized,
       with_any_weights<prepare_fully_connected, fully_connected_use>, plan_fully_connected},
  };
}

}  // namespace litecheck::kernels::fully_connected_ops
