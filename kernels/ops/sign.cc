#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/elements.h"
#include "kernels/kernel.h"
#include "kernels/operands.h"

// The ops that change an element's sign.
namespace litecheck::kernels::sign_ops {
namespace {

using enum DataType;

struct SignParams {
  size_t count;
  // ABS does, and NEG does not.
  bool keeps_positives;
  int32_t input_zero_point;
  int32_t output_zero_point;
  Multiplier multiplier;
  Rounding rounding;
};

template <typename T>
T with_new_sign(T value, const SignParams& params) {
  if constexpr (std::is_floating_point_v<T>) {
    return params.keeps_positives ? std::abs(value) : -value;
  } else {
    int64_t steps = int64_t{value} - params.input_zero_point;
    if (steps < 0 || !params.keeps_positives) steps = wrapping_subtract(0, steps);
    if (sizeof(T) >= sizeof(int32_t)) return static_cast<T>(steps);
    steps = rescale(static_cast<int32_t>(steps), params.multiplier, params.rounding);
    return saturate<T>(steps + params.output_zero_point);
  }
}

Result<SignParams> plan_sign(const Node& node, Rounding rounding) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  const bool is_abs = node.code() == OpCode::ABS;
  LITECHECK_TRY(is_abs && input.type == INT16 && !input.is_quantized()
                    ? check_plain_of(output, INT16)
                    : check_elementwise(node));
  LITECHECK_TRY(check_shape(output, input.shape));
  return SignParams{input.count(),
                    is_abs,
                    zero_point_of(input),
                    zero_point_of(output),
                    multiplier_of(scale_of(input) / scale_of(output)),
                    rounding};
}

Result<Eval> prepare_sign(const Node& node, Rounding rounding) {
  return bind_eval<float, int8_t, int16_t, int32_t, int64_t>(
      node, plan_sign(node, rounding),
      []<typename T>(T, const SignParams& params, const Operands& operands) {
        std::ranges::transform(std::span(operands.input<T>(0), params.count), operands.output<T>(),
                               [&](T value) { return with_new_sign(value, params); });
        return EvalStatus{};
      });
}

}  // namespace

std::vector<Kernel> rows() {
  return {{OpCode::NEG, kOneInput, {FLOAT32, INT8, INT16, INT32, INT64}, prepare_sign},
          {OpCode::ABS, kOneInput, {FLOAT32, INT8, INT16, INT32}, prepare_sign}};
}

}  // namespace litecheck::kernels::sign_ops
