#include "kernels/activation_range.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

// RELU, RELU6 and RELU_N1_TO_1: a change of quantization, then a clamp.
namespace litecheck::kernels {
namespace {

template <typename T>
void relu(const Params params, Rounding rounding, const T* input, T* output) {
  for (int64_t i = 0; i < params.input.count; ++i) {
    if constexpr (std::is_floating_point_v<T>) {
      output[i] = clamp_output<T>(input[i], params.clamp);
    } else {
      const int64_t steps =
          rescale(input[i] - params.input.zero_point, params.multiplier, rounding);
      output[i] = clamp_output<T>(steps + params.output.zero_point, params.clamp);
    }
  }
}

Activation clamp_of(OpCode code) {
  if (code == OpCode::RELU) return Activation::RELU;
  return code == OpCode::RELU6 ? Activation::RELU6 : Activation::RELU_N1_TO_1;
}

}  // namespace

Result<Plan> plan_relu(const Node& node, Rounding rounding) {
  LITECHECK_TRY(check_arity(node, 1, 0, 1));
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_activation(input));
  LITECHECK_TRY(check_activation_of(output, input.type));
  LITECHECK_TRY(check_shape(output, input.shape));
  const Result<ActivationRange> range = activation_range(clamp_of(node.code()), output);
  LITECHECK_TRY(range);
  Params params = params_of(node.code(), input, nullptr, nullptr, output);
  params.clamp = *range;
  params.multiplier = multiplier_of(scale_of(input) / scale_of(output));
  return Plan{.params = params, .rounding = rounding};
}

Result<Eval> reference_relu(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_relu(node, rounding),
      []<typename T>(T, const Plan& plan, const Operands& operands) {
        relu(plan.params, plan.rounding, operands.input<T>(0), operands.output<T>());
        return EvalStatus{};
      });
}

}  // namespace litecheck::kernels
