#include <bit>
#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/broadcast.h"
#include "kernels/elements.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

// The ops that combine two broadcast operands element by element. Each is a type with:
//   check(node)                  its rule for the second operand and the output;
//   combine(left, right)         for float, and for int32 widened so that nothing overflows;
//   plan(node, params)           its multipliers;
//   steps(plan, left, right)     for quantized operands, in steps from their zero points.
namespace litecheck::kernels::binary_ops {
namespace {

int64_t scaled(const Plan& plan, int64_t value, Multiplier multiplier) {
  return rescale(saturate_to_int32(value), multiplier, plan.rounding);
}

struct OfOneType {
  static Status check(const Node& node) {
    LITECHECK_TRY(check_activation_of(node.input(1), node.input(0).type));
    return check_activation_of(node.output(), node.input(0).type);
  }
};

// Both operands are first brought to one fine scale: shifted up, then multiplied. Returns that
// scale.
double plan_grid(const Node& node, int32_t shift, Params& params) {
  const double left = scale_of(node.input(0));
  const double right = scale_of(node.input(1));
  const double common = 2 * std::max(left, right);
  params.input_shift = shift;
  params.left_multiplier = multiplier_of(left / common);
  params.right_multiplier = multiplier_of(right / common);
  return std::ldexp(common, -shift);
}

template <typename Op>
int64_t steps_on_grid(const Plan& plan, int32_t left, int32_t right) {
  const Params& params = plan.params;
  return scaled(plan,
                Op::combine(scaled(plan, left << params.input_shift, params.left_multiplier),
                            scaled(plan, right << params.input_shift, params.right_multiplier)),
                params.multiplier);
}

template <typename Combine>
struct Sum : OfOneType {
  template <typename Number>
  static Number combine(Number left, Number right) {
    return Combine{}(left, right);
  }
  static void plan(const Node& node, Params& params) {
    const double grid = plan_grid(node, node.output().type == DataType::INT16 ? 15 : 20, params);
    params.multiplier = multiplier_of(grid / scale_of(node.output()));
  }
  static int64_t steps(const Plan& plan, int32_t left, int32_t right) {
    return steps_on_grid<Sum>(plan, left, right);
  }
};

struct SquaredDifference : OfOneType {
  template <typename Number>
  static Number combine(Number left, Number right) {
    Number difference = left - right;
    if constexpr (std::is_integral_v<Number>) difference = saturate_to_int32(difference);
    return difference * difference;
  }
  static void plan(const Node& node, Params& params) {
    const double grid = plan_grid(node, node.output().type == DataType::INT16 ? 0 : 7, params);
    params.multiplier = multiplier_of(grid * grid / scale_of(node.output()));
  }
  static int64_t steps(const Plan& plan, int32_t left, int32_t right) {
    return steps_on_grid<SquaredDifference>(plan, left, right);
  }
};

struct Mul {
  // From int16 to 8 bits it has the one form that LiteRT has.
  static Status check(const Node& node) {
    const Tensor& left = node.input(0);
    const Tensor& right = node.input(1);
    const Tensor& output = node.output();
    if (left.type != DataType::INT16 ||
        (output.type != DataType::INT8 && output.type != DataType::UINT8))
      return OfOneType::check(node);
    LITECHECK_TRY(check_activation_of(right, left.type));
    LITECHECK_TRY(check_activation(output));
    LITECHECK_REQUIRE(
        left.shape == right.shape && scale_of(left) * scale_of(right) * 0x1p23 == scale_of(output),
        "int16 to 8 bits needs equal shapes and a multiplier of 2^-23");
    return {};
  }
  template <typename Number>
  static Number combine(Number left, Number right) {
    return left * right;
  }
  static void plan(const Node& node, Params& params) {
    const double left = scale_of(node.input(0));
    params.left_multiplier = multiplier_of(left / scale_of(node.output()));
    params.multiplier = multiplier_of(left * scale_of(node.input(1)) / scale_of(node.output()));
  }
  static int64_t steps(const Plan& plan, int32_t left, int32_t right) {
    return scaled(plan, int64_t{left} * right, plan.params.multiplier);
  }
};

struct Prelu {
  static Status check(const Node& node) {
    const DataType type = node.input(0).type;
    LITECHECK_TRY(
        check_activation_of(node.input(1), type == DataType::INT16 ? DataType::INT8 : type));
    return check_activation_of(node.output(), type);
  }
  template <typename Number>
  static Number combine(Number left, Number right) {
    return left >= 0 ? left : left * right;
  }
  static void plan(const Node& node, Params& params) { Mul::plan(node, params); }
  static int64_t steps(const Plan& plan, int32_t left, int32_t right) {
    return left >= 0 ? scaled(plan, left, plan.params.left_multiplier)
                     : Mul::steps(plan, left, right);
  }
};

struct Div : OfOneType {
  template <typename Number>
  static Number combine(Number left, Number right) {
    return left / right;
  }
  static void plan(const Node& node, Params& params) {
    const double left = scale_of(node.input(0));
    const double output = scale_of(node.output());
    params.left_multiplier = multiplier_of(left / output);
    params.multiplier = multiplier_of(left / (scale_of(node.input(1)) * output));
  }
  // The dividend is shifted up as far as it goes, so that the quotient keeps about 30 bits.
  static int64_t steps(const Plan& plan, int32_t dividend, int32_t divisor) {
    if (divisor < 0) {
      dividend = -dividend;
      divisor = -divisor;
    }
    const Multiplier inverse = reciprocal(divisor);
    const int32_t headroom =
        std::countl_zero(static_cast<uint32_t>(dividend < 0 ? ~dividend : dividend)) - 1;
    const auto [mantissa, shift] = plan.params.multiplier;
    return scaled(plan, multiply_q31(dividend << headroom, inverse.mantissa),
                  {mantissa, shift + inverse.shift - headroom});
  }
};

// MINIMUM and MAXIMUM, which keep a NaN from either side.
template <typename Beats>
struct Choice {
  static Status check(const Node& node) {
    LITECHECK_TRY(OfOneType::check(node));
    LITECHECK_TRY(check_same_quantization(node.input(0), node.output(), 0));
    return check_same_quantization(node.input(1), node.output(), 0);
  }
  template <typename Number>
  static Number combine(Number left, Number right) {
    return Beats{}(right, left) || std::isnan(right) ? right : left;
  }
  // It needs none, but a kernel-level call has those of a sum.
  static void plan(const Node& node, Params& params) { Sum<std::plus<>>::plan(node, params); }
  static int64_t steps(const Plan& /*plan*/, int32_t left, int32_t right) {
    return combine(left, right);
  }
};

template <typename Op, typename T, typename Right, typename Output>
EvalStatus binary(const Plan& plan, const Operands& operands) {
  const Params params = plan.params;
  const T* left = operands.input<T>(0);
  const auto* right = operands.input<Right>(1);
  auto* output = operands.output<Output>();
  EvalStatus status;
  for_each_pair(params.broadcast, [&](int64_t left_index, int64_t right_index) {
    if constexpr (std::is_floating_point_v<T>) {
      *output++ = clamp_output<T>(Op::combine(left[left_index], right[right_index]), params.clamp);
    } else {
      const int32_t a = left[left_index] - params.input.zero_point;
      const int32_t b = right[right_index] - params.second.zero_point;
      if (std::is_same_v<Op, Div> && (b == 0 || (a == INT32_MIN && b == -1))) {
        status = std::unexpected(b == 0 ? "a divisor is zero" : "INT32_MIN / -1 overflows");
        return;
      }
      const int64_t steps =
          std::is_same_v<T, int32_t> ? Op::combine(int64_t{a}, int64_t{b}) : Op::steps(plan, a, b);
      *output++ = clamp_output<Output>(steps + params.output.zero_point, params.clamp);
    }
  });
  return status;
}

// All but the types and the multipliers.
Result<Plan> plan_shapes(const Node& node, Rounding rounding) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  const Result<Shape> shape = broadcast_shape(left.shape, right.shape);
  LITECHECK_TRY(shape);
  LITECHECK_TRY(check_shape(node.output(), *shape));
  const Result<Broadcast> broadcast = plan_broadcast(left.shape, right.shape, *shape);
  LITECHECK_TRY(broadcast);
  const Result<ActivationRange> range =
      activation_range(node.arithmetic_activation(), node.output());
  LITECHECK_TRY(range);
  Params params = params_of(node.code(), left, &right, nullptr, node.output());
  params.clamp = *range;
  params.broadcast = *broadcast;
  return Plan{.params = params, .rounding = rounding};
}

template <typename Op>
Result<Plan> plan_binary(const Node& node, Rounding rounding) {
  LITECHECK_TRY(check_activation(node.input(0)));
  LITECHECK_TRY(Op::check(node));
  Result<Plan> plan = plan_shapes(node, rounding);
  if (plan && node.input(0).is_quantized()) Op::plan(node, plan->params);
  return plan;
}

template <typename Op>
Result<Eval> prepare_binary(const Node& node, Rounding rounding) {
  const Result<Plan> planned = plan_binary<Op>(node, rounding);
  LITECHECK_TRY(planned);
  const auto bind = [&](auto* run) { return Eval(std::bind_front(run, *planned)); };
  if (node.input(0).type == DataType::INT16) {
    if constexpr (std::is_same_v<Op, Prelu>) return bind(binary<Op, int16_t, int8_t, int16_t>);
    if constexpr (std::is_same_v<Op, Mul>) {
      if (node.output().type == DataType::INT8) return bind(binary<Op, int16_t, int16_t, int8_t>);
      if (node.output().type == DataType::UINT8) return bind(binary<Op, int16_t, int16_t, uint8_t>);
    }
  }
  return bind_eval<float, uint8_t, int8_t, int16_t, int32_t>(
      node, planned, []<typename T>(T, const Plan& plan, const Operands& operands) {
        return binary<Op, T, T, T>(plan, operands);
      });
}

// What remains are operands without a scale: int64, and the ops that are never quantized.

using Whole = std::expected<int64_t, std::string_view>;

struct PlainOperation {
  Whole (*on_integers)(int64_t left, int64_t right);
  double (*on_floats)(double left, double right) = nullptr;
};

Whole floor_remainder(int64_t dividend, int64_t divisor) {
  if (divisor == 0) return std::unexpected("a divisor is zero");
  const int64_t rest = divisor == -1 ? 0 : dividend % divisor;
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

// Its operands have 32 bits at most.
Whole floor_quotient(int64_t dividend, int64_t divisor) {
  return floor_remainder(dividend, divisor).transform([&](int64_t rest) {
    return (dividend - rest) / divisor;
  });
}

Whole whole_power(int64_t base, int64_t exponent) {
  if (exponent < 0) return std::unexpected("an exponent is negative");
  int64_t power = 1;
  for (; exponent > 0; exponent /= 2, base = wrapping_multiply(base, base)) {
    if (exponent % 2 == 1) power = wrapping_multiply(power, base);
  }
  return power;
}

double real_floor_remainder(double dividend, double divisor) {
  const double rest = std::fmod(dividend, divisor);
  return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

constexpr PlainOperation kAdd{[](int64_t a, int64_t b) -> Whole { return wrapping_add(a, b); }};
constexpr PlainOperation kSub{
    [](int64_t a, int64_t b) -> Whole { return wrapping_subtract(a, b); }};
constexpr PlainOperation kMul{
    [](int64_t a, int64_t b) -> Whole { return wrapping_multiply(a, b); }};
constexpr PlainOperation kMinimum{[](int64_t a, int64_t b) -> Whole { return std::min(a, b); }};
constexpr PlainOperation kMaximum{[](int64_t a, int64_t b) -> Whole { return std::max(a, b); }};
constexpr PlainOperation kFloorDiv{floor_quotient,
                                   [](double a, double b) { return std::floor(a / b); }};
constexpr PlainOperation kFloorMod{floor_remainder, real_floor_remainder};
constexpr PlainOperation kPow{whole_power, [](double a, double b) { return std::pow(a, b); }};

// The limits of an activation are whole numbers, or infinite.
int64_t activated(int64_t value, const ActivationRange& range) {
  if (std::isfinite(range.real_min)) value = std::max<int64_t>(value, range.min);
  return std::isfinite(range.real_max) ? std::min<int64_t>(value, range.max) : value;
}

Result<Eval> bind_plain(const PlainOperation& operation, const Node& node, Rounding rounding) {
  const DataType type = node.input(0).type;
  for (const Tensor* tensor : {&node.input(0), &node.input(1), &node.output()})
    LITECHECK_TRY(check_plain_of(*tensor, type));
  const Result<Plan> planned = plan_shapes(node, rounding);
  LITECHECK_TRY(planned);
  return [operation, params = planned->params,
          elements = Elements(type)](const Operands& operands) {
    const void* left = operands.inputs[0];
    const void* right = operands.inputs[1];
    void* output = operands.outputs[0];
    EvalStatus status;
    int64_t next = 0;
    for_each_pair(params.broadcast, [&](int64_t i, int64_t j) {
      if (is_float(elements.type())) {
        return elements.set_real(
            output, next++, operation.on_floats(elements.real(left, i), elements.real(right, j)));
      }
      const Whole result = operation.on_integers(elements.steps(left, i), elements.steps(right, j));
      if (!result) status = std::unexpected(result.error());
      elements.set_steps(output, next++, activated(result.value_or(0), params.clamp));
    });
    return status;
  };
}

template <const PlainOperation& kOperation>
Kernel plain_row(OpCode code, TypeSet types) {
  return {code, kTwoInputs, types, [](const Node& node, Rounding rounding) {
            return bind_plain(kOperation, node, rounding);
          }};
}

template <typename Op>
Kernel row(OpCode code, TypeSet types) {
  return {code, kTwoInputs, types, prepare_binary<Op>, plan_binary<Op>};
}

template <typename Op, const PlainOperation& kOnInt64>
Kernel row_with_int64(OpCode code) {
  Kernel kernel = row<Op>(code, kArithmeticTypes | TypeSet{DataType::INT64});
  kernel.prepare = [](const Node& node, Rounding rounding) {
    return node.input(0).type == DataType::INT64 ? bind_plain(kOnInt64, node, rounding)
                                                 : prepare_binary<Op>(node, rounding);
  };  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the std::function owns its copy.
  return kernel;
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr TypeSet kSigned = kArithmeticTypes - TypeSet{DataType::UINT8};
  return {
      row_with_int64<Sum<std::plus<>>, kAdd>(OpCode::ADD),
      row_with_int64<Sum<std::minus<>>, kSub>(OpCode::SUB),
      row_with_int64<Mul, kMul>(OpCode::MUL),
      row<Div>(OpCode::DIV, kArithmeticTypes),
      row_with_int64<Choice<std::less<>>, kMinimum>(OpCode::MINIMUM),
      row_with_int64<Choice<std::greater<>>, kMaximum>(OpCode::MAXIMUM),
      row<Prelu>(OpCode::PRELU, kFloatAndQuantized),
      row<SquaredDifference>(OpCode::SQUARED_DIFFERENCE, kSigned),
      plain_row<kFloorDiv>(OpCode::FLOOR_DIV, kSigned),
      plain_row<kFloorMod>(OpCode::FLOOR_MOD, kSigned | TypeSet{DataType::INT64}),
      plain_row<kPow>(OpCode::POW, {DataType::FLOAT32, DataType::INT32}),
  };
}

}  // namespace litecheck::kernels::binary_ops
