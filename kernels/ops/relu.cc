#include "kernels/ops/relu.h"

#include "kernels/operands.h"

namespace litecheck::kernels {
namespace {

template <typename T>
void relu(const ReluParams params, const T* input, T* output) {
  for (int64_t i = 0; i < params.count; ++i) {
    if constexpr (std::is_floating_point_v<T>) {
      output[i] = clamp_output<T>(input[i], params.range);
    } else {
      const int64_t steps =
          rescale(input[i] - params.input_zero_point, params.multiplier, params.rounding);
      output[i] = clamp_output<T>(steps + params.output_zero_point, params.range);
    }
  }
}

Activation clamp_of(OpCode code) {
  if (code == OpCode::RELU) return Activation::RELU;
  return code == OpCode::RELU6 ? Activation::RELU6 : Activation::RELU_N1_TO_1;
}

}  // namespace

Result<ReluParams> plan_relu(const Node& node, Rounding rounding) {
  LITECHECK_TRY(check_arity(node, 1, 0, 1));
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_activation(input));
  LITECHECK_TRY(check_activation_of(output, input.type));
  LITECHECK_TRY(check_shape(output, input.shape));
  const Result<ActivationRange> range = activation_range(clamp_of(node.code()), output);
  LITECHECK_TRY(range);
  return ReluParams{.count = element_count(input.shape),
                    .input_zero_point = zero_point_of(input),
                    .output_zero_point = zero_point_of(output),
                    .multiplier = multiplier_of(scale_of(input) / scale_of(output)),
                    .range = *range,
                    .rounding = rounding};
}

Result<Eval> reference_relu(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_relu(node, rounding),
      []<typename T>(T, const ReluParams& params, const Operands& operands) {
        relu(params, operands.input<T>(0), operands.output<T>());
        return EvalStatus{};
      });
}

}  // namespace litecheck::kernels
