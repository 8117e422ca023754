#include <algorithm>
#include <limits>

#include "kernels/kernel.h"
#include "kernels/operands.h"

// The ops that change an element's sign.
namespace litecheck::kernels::sign_ops {
namespace {

struct SignParams {
  size_t count;
  int32_t input_zero_point;
  int32_t output_zero_point;
  Multiplier multiplier;
  Rounding rounding;
};

template <typename T>
T negated(T value, const SignParams& params) {
  if constexpr (std::is_floating_point_v<T>) {
    return -value;
  } else if constexpr (sizeof(T) >= sizeof(int32_t)) {
    return static_cast<T>(-static_cast<std::make_unsigned_t<T>>(value));  // The lowest one wraps.
  } else {
    using Range = std::numeric_limits<T>;
    const int64_t steps =
        rescale(params.input_zero_point - value, params.multiplier, params.rounding);
    return static_cast<T>(
        std::clamp<int64_t>(steps + params.output_zero_point, Range::min(), Range::max()));
  }
}

Result<SignParams> plan_neg(const Node& node, Rounding rounding) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_activation(input));
  LITECHECK_TRY(check_activation_of(output, input.type));
  LITECHECK_TRY(check_shape(output, input.shape));
  return SignParams{input.count(), zero_point_of(input), zero_point_of(output),
                    multiplier_of(scale_of(input) / scale_of(output)), rounding};
}

Result<Eval> prepare_neg(const Node& node, Rounding rounding) {
  return bind_eval<float, int8_t, int16_t, int32_t, int64_t>(
      node, plan_neg(node, rounding),
      []<typename T>(T, const SignParams& params, const Operands& operands) {
        std::ranges::transform(std::span(operands.input<T>(0), params.count), operands.output<T>(),
                               [&](T value) { return negated(value, params); });
        return EvalStatus{};
      });
}

}  // namespace

std::vector<Kernel> rows() {
  return {{OpCode::NEG, kOneInput, kNumericTypes - TypeSet{DataType::UINT8, DataType::BOOL},
           prepare_neg}};
}

}  // namespace litecheck::kernels::sign_ops
