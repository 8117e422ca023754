#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/kernel.h"
#include "kernels/operands.h"

// Activations that are not a clamp. All but LEAKY_RELU work in real numbers, whatever the type.
namespace litecheck::kernels {
namespace {

struct CurveParams {
  OpCode code;
  int64_t count;
  // The last extent, which SOFTMAX normalizes along.
  int64_t row;
  // SOFTMAX's beta or LEAKY_RELU's alpha.
  float factor;
  RealCodec input;
  RealCodec output;
  // LEAKY_RELU's, for each sign of the input.
  Multiplier above;
  Multiplier below;
  Rounding rounding;
};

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

Result<CurveParams> plan_curve(const Node& node, float factor, Rounding rounding) {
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
  const double ratio = scale_of(input) / scale_of(output);
  return CurveParams{node.code(),
                     element_count(input.shape),
                     input.shape.empty() ? 1 : input.shape.back(),
                     factor,
                     codec_of(input),
                     codec_of(output),
                     multiplier_of(ratio),
                     multiplier_of(scale_of(input) * factor / scale_of(output)),
                     rounding};
}

double curve(OpCode code, double x) {
  if (code == OpCode::TANH) return std::tanh(x);
  return code == OpCode::LOGISTIC ? 1 / (1 + std::exp(-x)) : x * std::clamp(x + 3, 0.0, 6.0) / 6;
}

template <typename T>
T leaky_relu(const CurveParams& params, T input) {
  if constexpr (std::is_floating_point_v<T>) {
    return input > 0 ? input : input * params.factor;
  } else {
    const int32_t steps = input - params.input.zero_point;
    const int64_t result =
        steps >= 0 ? rescale(steps, params.above, params.rounding)
                   : rescale(params.factor < 0 ? -steps : steps, params.below, params.rounding);
    return saturate<T>(result + params.output.zero_point);
  }
}

template <typename T>
void softmax(const CurveParams& params, const T* input, T* output) {
  for (const T* row = input; row < input + params.count; row += params.row) {
    const double largest = params.input.decode(*std::max_element(row, row + params.row));
    const auto weight = [&](T value) {
      return std::exp((params.input.decode(value) - largest) * params.factor);
    };
    double total = 0;
    for (int64_t i = 0; i < params.row; ++i) total += weight(row[i]);
    for (int64_t i = 0; i < params.row; ++i)
      *output++ = params.output.encode<T>(weight(row[i]) / total);
  }
}

template <typename Run>
Result<Eval> bind_curve(const Node& node, float factor, Rounding rounding, Run run) {
  return bind_eval<float, uint8_t, int8_t, int16_t>(
      node, plan_curve(node, factor, rounding),
      [run]<typename T>(T, const CurveParams& params, const Operands& operands) {
        run(params, operands.input<T>(0), operands.output<T>());
        return EvalStatus{};
      });
}

}  // namespace

Result<Eval> reference_curve(const Node& node, Rounding rounding) {
  return bind_curve(
      node, 0, rounding, []<typename T>(const CurveParams& params, const T* input, T* output) {
        for (int64_t i = 0; i < params.count; ++i)
          output[i] = params.output.encode<T>(curve(params.code, params.input.decode(input[i])));
      });
}

Result<Eval> reference_leaky_relu(const Node& node, Rounding rounding) {
  return bind_curve(node, node.options_or_defaults<schema::LeakyReluOptionsT>().alpha, rounding,
                    []<typename T>(const CurveParams& params, const T* input, T* output) {
                      for (int64_t i = 0; i < params.count; ++i)
                        output[i] = leaky_relu(params, input[i]);
                    });
}

Result<Eval> reference_softmax(const Node& node, Rounding rounding) {
  return bind_curve(node, node.options_or_defaults<schema::SoftmaxOptionsT>().beta, rounding,
                    [](const CurveParams& params, const auto* input, auto* output) {
                      softmax(params, input, output);
                    });
}

}  // namespace litecheck::kernels
