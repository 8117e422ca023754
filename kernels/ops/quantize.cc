#include <utility>

#include "kernels/activation_range.h"
#include "kernels/kernel.h"
#include "kernels/narrow_weights.h"
#include "kernels/operands.h"

// QUANTIZE and DEQUANTIZE. Here alone, int32 holds quantized codes.
namespace litecheck::kernels::quantize_ops {
namespace {

struct QuantizeParams {
  int64_t count;
  float input_scale;
  int32_t input_zero_point;
  float output_scale;
  int32_t output_zero_point;
  CodeRange range;
  Multiplier multiplier;
  Rounding rounding;
};

Status check_side(const Tensor& tensor) {
  LITECHECK_REQUIRE(kArithmeticTypes.contains(tensor.type), "{} is not supported",
                    type_name(tensor.type));
  if (tensor.type != DataType::INT32 && tensor.type != DataType::INT16)
    return check_activation(tensor);
  LITECHECK_TRY(check_scales(tensor.quantization));
  // SOFTMAX gives int16 with a zero point.
  const bool fits = tensor.type == DataType::INT16 ? std::in_range<int16_t>(tensor.zero_point())
                                                   : tensor.zero_point() == 0;
  LITECHECK_REQUIRE(tensor.quantization.scales.size() == 1 && fits,
                    "a wide type needs one scale, and a zero point that is 0 or fits int16");
  return {};
}

Result<QuantizeParams> plan_quantize(const Node& node, Rounding rounding) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  LITECHECK_TRY(check_side(input));
  LITECHECK_TRY(check_side(output));
  const bool to_float = output.type == DataType::FLOAT32;
  LITECHECK_REQUIRE(to_float == (node.code() == OpCode::DEQUANTIZE), "{} to {} is not supported",
                    type_name(input.type), type_name(output.type));
  LITECHECK_TRY(check_shape(output, input.shape));
  const bool rescales = !to_float && input.type != DataType::FLOAT32;
  return QuantizeParams{element_count(input.shape),
                        input.scale(),
                        zero_point_of(input),
                        output.scale(),
                        zero_point_of(output),
                        code_range(output.type),
                        multiplier_of(rescales ? double{input.scale()} / output.scale() : 0),
                        rounding};
}

template <typename To, typename From>
To convert(const QuantizeParams& params, From value) {
  if constexpr (std::is_floating_point_v<From>) {
    return static_cast<To>(
        quantize(value, params.output_scale, params.output_zero_point, params.range));
  } else if constexpr (std::is_floating_point_v<To>) {
    return dequantize(saturate_to_int32(value), params.input_scale, params.input_zero_point);
  } else {
    const int64_t steps = rescale(saturate_to_int32(value - params.input_zero_point),
                                  params.multiplier, params.rounding);
    return saturate<To>(steps + params.output_zero_point);
  }
}

Result<Eval> prepare_quantize(const Node& node, Rounding rounding) {
  const Result<QuantizeParams> plan = plan_quantize(node, rounding);
  LITECHECK_TRY(plan);
  return bind_eval<float, uint8_t, int8_t, int16_t, int32_t>(
      node, plan,
      [from = node.input(0).type]<typename To>(To, const QuantizeParams& params,
                                               const Operands& operands) {
        with_type(from, [&]<typename From>(From) {
          for (int64_t i = 0; i < params.count; ++i)
            operands.output<To>()[i] = convert<To>(params, operands.input<From>(0)[i]);
        });
        return EvalStatus{};
      });
}

Result<Eval> prepare_dequantize(const Node& node, Rounding rounding) {
  if (!is_int4_or_by_channel(node.input(0))) return prepare_quantize(node, rounding);
  Result<CodedTensor> coded = CodedTensor::check(node.input(0));
  LITECHECK_TRY(coded);
  LITECHECK_TRY(check_activation_of(node.output(), DataType::FLOAT32));
  LITECHECK_TRY(check_shape(node.output(), node.input(0).shape));
  return [coded = std::move(*coded)](const Operands& operands) {
    coded.dequantize(operands.input<void>(0), operands.output<float>());
    return EvalStatus{};
  };
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::QUANTIZE, kOneInput, kArithmeticTypes, prepare_quantize},
      {OpCode::DEQUANTIZE, kOneInput, kQuantizedTypes | TypeSet{DataType::INT4},
       prepare_dequantize},
  };
}

}  // namespace litecheck::kernels::quantize_ops
