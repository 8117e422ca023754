#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

// The activations that are made of straight lines: three clamps, and LEAKY_RELU.
namespace litecheck::kernels::relu_ops {
namespace {

// A change of quantization, then a clamp.
template <Activation kClamp>
struct Relu {
  static Result<Plan> plan(const Node& node, Rounding rounding) {
    Result<Plan> plan = plan_elementwise(node, rounding, kClamp);
    LITECHECK_TRY(plan);
    plan->params.multiplier = multiplier_of(scale_of(node.input(0)) / scale_of(node.output()));
    return plan;
  }
  static float real(const Params& /*params*/, float input) { return input; }
  static int64_t steps(const Params& params, Rounding rounding, int32_t input) {
    return rescale(input, params.multiplier, rounding);
  }
};

struct LeakyRelu {
  static Result<Plan> plan(const Node& node, Rounding rounding) {
    Result<Plan> plan = plan_elementwise(node, rounding);
    LITECHECK_TRY(plan);
    const float alpha = node.options_or_defaults<schema::LeakyReluOptionsT>().alpha;
    LITECHECK_REQUIRE(std::isfinite(alpha), "alpha is not a finite number");
    const double input = scale_of(node.input(0));
    plan->params.factor = alpha;
    plan->params.left_multiplier = multiplier_of(input / scale_of(node.output()));
    plan->params.multiplier = multiplier_of(input * alpha / scale_of(node.output()));
    return plan;
  }
  static float real(const Params& params, float input) {
    return input > 0 ? input : input * params.factor;
  }
  static int64_t steps(const Params& params, Rounding rounding, int32_t input) {
    return input >= 0 ? rescale(input, params.left_multiplier, rounding)
                      : rescale(params.factor < 0 ? -input : input, params.multiplier, rounding);
  }
};

template <typename Op, typename T>
void activate(const Params params, Rounding rounding, const T* input, T* output) {
  for (int64_t i = 0; i < params.input.count; ++i) {
    if constexpr (std::is_floating_point_v<T>) {
      output[i] = clamp_output<T>(Op::real(params, input[i]), params.clamp);
    } else {
      const int64_t steps = Op::steps(params, rounding, input[i] - params.input.zero_point);
      output[i] = clamp_output<T>(steps + params.output.zero_point, params.clamp);
    }
  }
}

template <typename Op>
Result<Eval> prepare_activation(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, Op::plan(node, rounding),
      []<typename T>(T, const Plan& plan, const Operands& operands) {
        activate<Op>(plan.params, plan.rounding, operands.input<T>(0), operands.output<T>());
        return EvalStatus{};
      });
}

template <typename Op>
Kernel row(OpCode code) {
  return {code, kOneInput, kFloatAndQuantized, prepare_activation<Op>, Op::plan};
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      row<Relu<Activation::RELU>>(OpCode::RELU),
      row<Relu<Activation::RELU6>>(OpCode::RELU6),
      row<Relu<Activation::RELU_N1_TO_1>>(OpCode::RELU_N1_TO_1),
      row<LeakyRelu>(OpCode::LEAKY_RELU),
  };
}

}  // namespace litecheck::kernels::relu_ops
