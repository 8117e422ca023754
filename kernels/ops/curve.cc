#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

// Activations that are not a clamp. All but LEAKY_RELU work in real numbers, whatever the type.
namespace litecheck::kernels {
namespace {

RealCodec codec_of(const litecheck_tensor& tensor) { return {tensor.scale, tensor.zero_point}; }

float factor_of(const Node& node) {
  if (node.code() == OpCode::SOFTMAX)
    return node.options_or_defaults<schema::SoftmaxOptionsT>().beta;
  const bool is_leaky = node.code() == OpCode::LEAKY_RELU;
  return is_leaky ? node.options_or_defaults<schema::LeakyReluOptionsT>().alpha : 0;
}

// LOGISTIC and SOFTMAX spread 0..1 over the codes, and TANH -1..1. int16 is always symmetric.
Status check_fixed_output(OpCode code, const Tensor& output) {
  if (!is_quantized(output.type) || code == OpCode::HARD_SWISH || code == OpCode::LEAKY_RELU)
    return {};
  const auto [min, max] = code_range(output.type);
  const bool is_symmetric = code == OpCode::TANH || output.type == DataType::INT16;
  const int32_t zero_point = is_symmetric ? (min + max + 1) / 2 : min;
  LITECHECK_REQUIRE(
      output.zero_point() == zero_point && scale_of(output) * (max + 1 - zero_point) == 1,
      "the output's scale must be 1/{} and its zero point {}", max + 1 - zero_point, zero_point);
  return {};
}

double curve(OpCode code, double x) {
  if (code == OpCode::TANH) return std::tanh(x);
  return code == OpCode::LOGISTIC ? 1 / (1 + std::exp(-x)) : x * std::clamp(x + 3, 0.0, 6.0) / 6;
}

template <typename T>
T leaky_relu(const Params& params, Rounding rounding, T input) {
  if constexpr (std::is_floating_point_v<T>) {
    return input > 0 ? input : input * params.factor;
  } else {
    const int32_t steps = input - params.input.zero_point;
    const int64_t result =
        steps >= 0 ? rescale(steps, params.left_multiplier, rounding)
                   : rescale(params.factor < 0 ? -steps : steps, params.multiplier, rounding);
    return saturate<T>(result + params.output.zero_point);
  }
}

template <typename T>
void softmax(const Params& params, const T* input, T* output) {
  for (const T* row = input; row < input + params.input.count; row += params.depth) {
    const double largest =
        codec_of(params.input).decode(*std::max_element(row, row + params.depth));
    const auto weight = [&](T value) {
      return std::exp((codec_of(params.input).decode(value) - largest) * params.factor);
    };
    double total = 0;
    for (int64_t i = 0; i < params.depth; ++i) total += weight(row[i]);
    for (int64_t i = 0; i < params.depth; ++i)
      *output++ = codec_of(params.output).encode<T>(weight(row[i]) / total);
  }
}

template <typename T>
void apply(const Plan& plan, const T* input, T* output) {
  const Params params = plan.params;
  const auto code = static_cast<OpCode>(params.op);
  if (code == OpCode::SOFTMAX) return softmax(params, input, output);
  for (int64_t i = 0; i < params.input.count; ++i) {
    output[i] = code == OpCode::LEAKY_RELU
                    ? leaky_relu(params, plan.rounding, input[i])
                    : codec_of(params.output)
                          .encode<T>(curve(code, codec_of(params.input).decode(input[i])));
  }
}

}  // namespace

Result<Plan> plan_curve(const Node& node, Rounding rounding) {
  const float factor = factor_of(node);
  LITECHECK_TRY(check_arity(node, 1, 0, 1));
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_activation(input));
  LITECHECK_REQUIRE(node.code() != OpCode::HARD_SWISH || input.type != DataType::INT16,
                    "int16 is not supported");
  LITECHECK_TRY(check_activation_of(output, input.type));
  LITECHECK_TRY(check_fixed_output(node.code(), output));
  LITECHECK_TRY(check_shape(output, input.shape));
  LITECHECK_REQUIRE(std::isfinite(factor), "an option is not a finite number");
  LITECHECK_REQUIRE(node.code() != OpCode::SOFTMAX || (input.rank() > 0 && factor > 0),
                    "it needs an axis, and a positive beta");
  Params params = params_of(node.code(), input, nullptr, nullptr, output);
  params.clamp = activation_range(Activation::NONE, output).value();
  params.factor = factor;
  if (node.code() == OpCode::SOFTMAX) {
    params.depth = input.shape.back();
    params.rows = params.input.count / std::max(params.depth, 1);
    params.multiplier = multiplier_of(scale_of(input) * factor);
  } else if (node.code() == OpCode::LEAKY_RELU) {
    params.left_multiplier = multiplier_of(scale_of(input) / scale_of(output));
    params.multiplier = multiplier_of(scale_of(input) * factor / scale_of(output));
  }
  return Plan{.params = params, .rounding = rounding};
}

Result<Eval> reference_curve(const Node& node, Rounding rounding) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_curve(node, rounding),
      []<typename T>(T, const Plan& plan, const Operands& operands) {
        apply(plan, operands.input<T>(0), operands.output<T>());
        return EvalStatus{};
      });
}

}  // namespace litecheck::kernels
