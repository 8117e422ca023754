#include "kernels/ops/div.h"

#include <bit>

#include "kernels/operands.h"

namespace litecheck::kernels {
namespace {

// The dividend is shifted up as far as it goes, so that the quotient keeps about 30 bits.
int32_t quantized_quotient(int32_t dividend, int32_t divisor, const DivParams& params) {
  if (divisor < 0) {
    dividend = -dividend;
    divisor = -divisor;
  }
  const Multiplier inverse = reciprocal(divisor);
  const int32_t headroom =
      std::countl_zero(static_cast<uint32_t>(dividend < 0 ? ~dividend : dividend)) - 1;
  const int32_t quotient = multiply_q31(dividend << headroom, inverse.mantissa);
  const int32_t shift = params.multiplier.shift + inverse.shift - headroom;
  return rescale(quotient, {params.multiplier.mantissa, shift}, params.rounding);
}

template <typename T>
EvalStatus divide(const DivParams params, const T* left, const T* right, T* output) {
  EvalStatus status;
  for_each_pair(params.broadcast, [&](int64_t left_index, int64_t right_index) {
    if constexpr (std::is_floating_point_v<T>) {
      *output++ = clamp_output<T>(left[left_index] / right[right_index], params.range);
    } else {
      const int32_t dividend = left[left_index] - params.left_zero_point;
      const int32_t divisor = right[right_index] - params.right_zero_point;
      if (divisor == 0) {
        status = std::unexpected("a divisor is zero");
      } else if (dividend == INT32_MIN && divisor == -1) {
        status = std::unexpected("INT32_MIN / -1 overflows");
      } else {
        const int64_t steps = std::is_same_v<T, int32_t>
                                  ? dividend / divisor
                                  : quantized_quotient(dividend, divisor, params);
        *output++ = clamp_output<T>(steps + params.output_zero_point, params.range);
      }
    }
  });
  return status;
}

}  // namespace

Result<DivParams> plan_div(const Node& node, Rounding rounding) {
  LITECHECK_TRY(check_arity(node, 2, 0, 1));
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_activation(left, /*allow_int32=*/true));
  LITECHECK_TRY(check_activation_of(right, left.type));
  LITECHECK_TRY(check_activation_of(output, left.type));
  const Result<Shape> shape = broadcast_shape(left.shape, right.shape);
  LITECHECK_TRY(shape);
  LITECHECK_TRY(check_shape(output, *shape));
  const Result<Broadcast> broadcast = plan_broadcast(left.shape, right.shape, *shape);
  LITECHECK_TRY(broadcast);
  const auto* options = node.options<schema::DivOptionsT>();
  const Result<ActivationRange> range =
      activation_range(options == nullptr ? Activation::NONE : options->activation, output);
  LITECHECK_TRY(range);
  Result<Multiplier> multiplier{};
  if (is_quantized(left.type)) {
    multiplier =
        quantize_multiplier(left.scale() / (static_cast<double>(right.scale()) * output.scale()));
  }
  LITECHECK_TRY(multiplier);
  return DivParams{.broadcast = *broadcast,
                   .left_zero_point = zero_point_of(left),
                   .right_zero_point = zero_point_of(right),
                   .output_zero_point = zero_point_of(output),
                   .multiplier = *multiplier,
                   .range = *range,
                   .rounding = rounding};
}

Result<Eval> reference_div(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t, int32_t>(
      node, plan_div(node, rounding),
      []<typename T>(T, const DivParams& params, const Operands& operands) {
        return divide(params, operands.input<T>(0), operands.input<T>(1), operands.output<T>());
      });
}

}  // namespace litecheck::kernels
