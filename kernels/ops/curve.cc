#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

// Activations that are worked out in real numbers, whatever the type.
namespace litecheck::kernels::curve_ops {
namespace {

double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double hyperbolic_tangent(double x) { return std::tanh(x); }
double hard_swish(double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }

Result<Plan> plan_hard_swish(const Node& node, Rounding rounding) {
  return plan_elementwise(node, rounding);
}

// int16 is always symmetric.
template <bool kIsOdd>
Result<Plan> plan_sigmoid(const Node& node, Rounding rounding) {
  Result<Plan> plan = plan_elementwise(node, rounding);
  LITECHECK_TRY(plan);
  LITECHECK_TRY(check_fixed_output(node.output(), kIsOdd || node.output().type == DataType::INT16));
  return plan;
}

template <auto Curve, auto PlanCurve>
Result<Eval> prepare_curve(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, PlanCurve(node, rounding),
      []<typename T>(T, const Plan& plan, const Operands& operands) {
        const RealCodec input = codec_of(plan.params.input);
        const RealCodec output = codec_of(plan.params.output);
        std::transform(operands.input<T>(0), operands.input<T>(0) + plan.params.input.count,
                       operands.output<T>(),
                       [&](T value) { return output.encode<T>(Curve(input.decode(value))); });
        return EvalStatus{};
      });
}

template <auto Curve, auto PlanCurve>
Kernel row(OpCode code, TypeSet types) {
  return {code, kOneInput, types, prepare_curve<Curve, PlanCurve>, PlanCurve};
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      row<logistic, plan_sigmoid<false>>(OpCode::LOGISTIC, kFloatAndQuantized),
      row<hyperbolic_tangent, plan_sigmoid<true>>(OpCode::TANH, kFloatAndQuantized),
      row<hard_swish, plan_hard_swish>(OpCode::HARD_SWISH,
                                       kFloatAndQuantized - TypeSet{DataType::INT16}),
  };
}

}  // namespace litecheck::kernels::curve_ops
