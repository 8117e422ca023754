#include <bit>
#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/broadcast.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

// The ops that combine two broadcast operands element by element.
namespace litecheck::kernels {
namespace {

// The dividend is shifted up as far as it goes, so that the quotient keeps about 30 bits.
int32_t quantized_quotient(int32_t dividend, int32_t divisor, Multiplier multiplier,
                           Rounding rounding) {
  if (divisor < 0) {
    dividend = -dividend;
    divisor = -divisor;
  }
  const Multiplier inverse = reciprocal(divisor);
  const int32_t headroom =
      std::countl_zero(static_cast<uint32_t>(dividend < 0 ? ~dividend : dividend)) - 1;
  const int32_t quotient = multiply_q31(dividend << headroom, inverse.mantissa);
  const int32_t shift = multiplier.shift + inverse.shift - headroom;
  return rescale(quotient, {multiplier.mantissa, shift}, rounding);
}

// For float, and for int32 widened so that nothing overflows.
template <typename Number>
Number combine(OpCode code, Number left, Number right) {
  switch (code) {
    case OpCode::ADD:
      return left + right;
    case OpCode::SUB:
      return left - right;
    case OpCode::MUL:
      return left * right;
    case OpCode::DIV:
      return left / right;
    case OpCode::MINIMUM:
      return std::min(left, right);
    case OpCode::MAXIMUM:
      return std::max(left, right);
    case OpCode::PRELU:
      return left >= 0 ? left : left * right;
    default: {
      Number difference = left - right;
      if constexpr (std::is_integral_v<Number>) difference = saturate_to_int32(difference);
      return difference * difference;
    }
  }
}

// Operands and result are in steps from their zero points.
int64_t combine_steps(const Params& params, Rounding rounding, int32_t left, int32_t right) {
  const auto code = static_cast<OpCode>(params.op);
  const auto scaled = [&](int64_t value, Multiplier multiplier) -> int64_t {
    return rescale(saturate_to_int32(value), multiplier, rounding);
  };
  switch (code) {
    case OpCode::MINIMUM:
    case OpCode::MAXIMUM:
      return combine(code, left, right);
    case OpCode::MUL:
      return scaled(int64_t{left} * right, params.multiplier);
    case OpCode::DIV:
      return quantized_quotient(left, right, params.multiplier, rounding);
    case OpCode::PRELU:
      return left >= 0 ? scaled(left, params.left_multiplier)
                       : scaled(int64_t{left} * right, params.multiplier);
    default:
      return scaled(combine(code, scaled(left << params.input_shift, params.left_multiplier),
                            scaled(right << params.input_shift, params.right_multiplier)),
                    params.multiplier);
  }
}

template <typename T, typename Right>
EvalStatus binary(const Plan& plan, const T* left, const Right* right, T* output) {
  const Params params = plan.params;
  const auto code = static_cast<OpCode>(params.op);
  EvalStatus status;
  for_each_pair(params.broadcast, [&](int64_t left_index, int64_t right_index) {
    if constexpr (std::is_floating_point_v<T>) {
      *output++ =
          clamp_output<T>(combine(code, left[left_index], right[right_index]), params.clamp);
    } else {
      const int32_t a = left[left_index] - params.input.zero_point;
      const int32_t b = right[right_index] - params.second.zero_point;
      if (code == OpCode::DIV && (b == 0 || (a == INT32_MIN && b == -1))) {
        status = std::unexpected(b == 0 ? "a divisor is zero" : "INT32_MIN / -1 overflows");
        return;
      }
      const int64_t steps = std::is_same_v<T, int32_t> ? combine<int64_t>(code, a, b)
                                                       : combine_steps(params, plan.rounding, a, b);
      *output++ = clamp_output<T>(steps + params.output.zero_point, params.clamp);
    }
  });
  return status;
}

void plan_multipliers(const Node& node, Params& params) {
  const double left = scale_of(node.input(0));
  const double right = scale_of(node.input(1));
  const double output = scale_of(node.output());
  if (node.code() == OpCode::DIV || node.code() == OpCode::MUL || node.code() == OpCode::PRELU) {
    params.left_multiplier = multiplier_of(left / output);
    params.multiplier =
        multiplier_of(node.code() == OpCode::DIV ? left / (right * output) : left * right / output);
    return;
  }
  // Sums and differences first bring both operands to one fine scale: shifted up, then multiplied.
  const bool squares = node.code() == OpCode::SQUARED_DIFFERENCE;
  const bool is_int16 = node.output().type == DataType::INT16;
  params.input_shift = squares ? (is_int16 ? 0 : 7) : (is_int16 ? 15 : 20);
  const double common = 2 * std::max(left, right);
  const double fine = std::ldexp(common, -params.input_shift);
  params.left_multiplier = multiplier_of(left / common);
  params.right_multiplier = multiplier_of(right / common);
  params.multiplier = multiplier_of((squares ? fine * fine : fine) / output);
}

Status check_types(const Node& node) {
  const Tensor& left = node.input(0);
  const bool is_prelu = node.code() == OpCode::PRELU;
  LITECHECK_TRY(check_activation(left, /*allow_int32=*/!is_prelu));
  LITECHECK_REQUIRE(node.code() != OpCode::SQUARED_DIFFERENCE || left.type != DataType::UINT8,
                    "uint8 is not supported");
  const bool has_int8_alpha = is_prelu && left.type == DataType::INT16;
  LITECHECK_TRY(check_activation_of(node.input(1), has_int8_alpha ? DataType::INT8 : left.type));
  LITECHECK_TRY(check_activation_of(node.output(), left.type));
  if (node.code() != OpCode::MINIMUM && node.code() != OpCode::MAXIMUM) return {};
  LITECHECK_TRY(check_same_quantization(left, node.output(), 0));
  return check_same_quantization(node.input(1), node.output(), 0);
}

}  // namespace

Result<Plan> plan_binary(const Node& node, Rounding rounding) {
  LITECHECK_TRY(check_arity(node, 2, 0, 1));
  LITECHECK_TRY(check_types(node));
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
  if (is_quantized(left.type)) plan_multipliers(node, params);
  return Plan{.params = params, .rounding = rounding};
}

Result<Eval> reference_binary(const Node& node, Rounding rounding) {
  const Result<Plan> planned = plan_binary(node, rounding);
  if (planned && node.input(1).type != node.input(0).type) {
    return [plan = *planned](const Operands& operands) {
      return binary(plan, operands.input<int16_t>(0), operands.input<int8_t>(1),
                    operands.output<int16_t>());
    };
  }
  return bind_eval<float, uint8_t, int8_t, int16_t, int32_t>(
      node, planned, []<typename T>(T, const Plan& plan, const Operands& operands) {
        return binary(plan, operands.input<T>(0), operands.input<T>(1), operands.output<T>());
      });
}

}  // namespace litecheck::kernels
