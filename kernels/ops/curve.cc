#include <cmath>
#include <numbers>

#include "kernels/elements.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

// Functions of one element that are worked out in real numbers, whatever the type.
namespace litecheck::kernels::curve_ops {
namespace {

using enum DataType;
using Curve = double (*)(double x);
using PlanCurve = Result<Plan> (*)(const Node& node, Rounding rounding);

double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double hard_swish(double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }
double elu(double x) { return x < 0 ? std::expm1(x) : x; }
double sign(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
double gelu(double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }

double tanh_gelu(double x) {
  constexpr double kSlope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * (1 + std::tanh(kSlope * x * (1 + 0.044715 * x * x))) / 2;
}

Result<Plan> plan_free(const Node& node, Rounding rounding) {
  return plan_elementwise(node, rounding);
}

// int16 is always symmetric.
template <bool kIsOdd>
Result<Plan> plan_sigmoid(const Node& node, Rounding rounding) {
  Result<Plan> plan = plan_elementwise(node, rounding);
  LITECHECK_TRY(plan);
  LITECHECK_TRY(check_fixed_output(node.output(), kIsOdd || node.output().type == INT16));
  return plan;
}

Result<Eval> bind_curve(const Node& node, const Result<Plan>& plan, Curve curve) {
  LITECHECK_TRY(plan);
  return [curve, count = element_count(node.output().shape), input = Elements(node.input(0)),
          output = Elements(node.output())](const Operands& operands) {
    for (int64_t i = 0; i < count; ++i)
      output.set_real(operands.outputs[0], i, curve(input.real(operands.inputs[0], i)));
    return EvalStatus{};
  };
}

template <Curve kCurve, PlanCurve kPlan = plan_free>
Result<Eval> prepare_curve(const Node& node, Rounding rounding) {
  return bind_curve(node, kPlan(node, rounding), kCurve);
}

Result<Eval> prepare_gelu(const Node& node, Rounding rounding) {
  const bool is_approximate = node.options_or_defaults<schema::GeluOptionsT>().approximate;
  return bind_curve(node, plan_free(node, rounding), is_approximate ? tanh_gelu : gelu);
}

template <Curve kCurve>
Kernel row(OpCode code, TypeSet types) {
  return {code, kOneInput, types, prepare_curve<kCurve>};
}

template <Curve kCurve, PlanCurve kPlan>
Kernel row_with_call(OpCode code, TypeSet types) {
  return {code, kOneInput, types, prepare_curve<kCurve, kPlan>, kPlan};
}

double hyperbolic_tangent(double x) { return std::tanh(x); }
double square(double x) { return x * x; }
double root(double x) { return std::sqrt(x); }
double inverse_root(double x) { return 1 / std::sqrt(x); }
double exponential(double x) { return std::exp(x); }
double logarithm(double x) { return std::log(x); }
double sine(double x) { return std::sin(x); }
double cosine(double x) { return std::cos(x); }
double round_up(double x) { return std::ceil(x); }
double round_down(double x) { return std::floor(x); }
double round_to_even(double x) { return std::nearbyint(x); }
double logical_not(double x) { return x == 0 ? 1 : 0; }

}  // namespace

std::vector<Kernel> rows() {
  constexpr TypeSet kFloatAndSigned{FLOAT32, INT8, INT16};
  return {
      row_with_call<logistic, plan_sigmoid<false>>(OpCode::LOGISTIC, kFloatAndQuantized),
      row_with_call<hyperbolic_tangent, plan_sigmoid<true>>(OpCode::TANH, kFloatAndQuantized),
      row_with_call<hard_swish, plan_free>(OpCode::HARD_SWISH, kFloatAndQuantized - TypeSet{INT16}),
      row<square>(OpCode::SQUARE, kFloatOnly),
      row<root>(OpCode::SQRT, kFloatAndSigned),
      row<inverse_root>(OpCode::RSQRT, kFloatAndSigned),
      row<exponential>(OpCode::EXP, kFloatAndSigned),
      row<logarithm>(OpCode::LOG, kFloatAndSigned),
      row<sine>(OpCode::SIN, kFloatOnly),
      row<cosine>(OpCode::COS, kFloatOnly),
      row<elu>(OpCode::ELU, {FLOAT32, INT8}),
      {OpCode::GELU, kOneInput, kFloatAndQuantized, prepare_gelu},
      row<round_up>(OpCode::CEIL, kFloatOnly),
      row<round_down>(OpCode::FLOOR, kFloatOnly),
      row<round_to_even>(OpCode::ROUND, kFloatOnly),
      row<sign>(OpCode::SIGN, {FLOAT32, INT32}),
      row<logical_not>(OpCode::LOGICAL_NOT, {BOOL}),
  };
}

}  // namespace litecheck::kernels::curve_ops
