#include "kernels/weighted.h"

#include "kernels/operands.h"

namespace litecheck::kernels {
namespace {

bool are_all_zero(const std::vector<int64_t>& values) {
  return std::ranges::count(values, 0) == std::ssize(values);
}

Status check_weights(const WeightedOperands& operands, int32_t channels) {
  const Tensor& weights = operands.weights;
  const DataType type = operands.input.type;
  const Quantization& quantization = weights.quantization;
  const bool is_like_input = type == DataType::FLOAT32 || type == DataType::UINT8 ||
                             (type == DataType::INT8 && operands.allows_int8_zero_point &&
                              quantization.scales.size() == 1);
  if (is_like_input) return check_activation_of(weights, type);
  LITECHECK_REQUIRE(weights.type == DataType::INT8, "the weights are {}, not int8",
                    type_name(weights.type));
  LITECHECK_TRY(check_scales(quantization));
  LITECHECK_REQUIRE(
      quantization.scales.size() == 1 || (quantization.axis == operands.channel_axis &&
                                          std::ssize(quantization.scales) == channels),
      "the weights need one scale, or one for each channel on axis {}", operands.channel_axis);
  LITECHECK_REQUIRE(are_all_zero(quantization.zero_points),
                    "the zero points of int8 weights must be 0");
  return {};
}

Status check_bias(const WeightedOperands& operands, int32_t channels) {
  const Tensor& bias = *operands.bias;
  DataType expected = operands.input.is_quantized() ? DataType::INT32 : DataType::FLOAT32;
  if (operands.input.type == DataType::INT16 &&
      !(operands.allows_narrow_bias && bias.type == DataType::INT32)) {
    expected = DataType::INT64;
  }
  LITECHECK_REQUIRE(bias.type == expected, "the bias is {}, not {}", type_name(bias.type),
                    type_name(expected));
  LITECHECK_REQUIRE(element_count(bias.shape) == channels, "the bias has shape {}, not [{}]",
                    shape_text(bias.shape), channels);
  LITECHECK_REQUIRE(expected == DataType::FLOAT32 || are_all_zero(bias.quantization.zero_points),
                    "the bias's zero points must be 0");
  return {};
}

}  // namespace

Result<Plan> plan_weighted(const WeightedOperands& operands, Rounding rounding) {
  const Tensor& input = operands.input;
  const Tensor& weights = operands.weights;
  LITECHECK_TRY(check_activation(input));
  const bool widens = operands.allows_uint8_to_int16 && input.type == DataType::UINT8 &&
                      operands.output.type == DataType::INT16;
  LITECHECK_TRY(check_activation_of(operands.output, widens ? DataType::INT16 : input.type));
  const int32_t channels = weights.shape[static_cast<size_t>(operands.channel_axis)];
  LITECHECK_REQUIRE(channels > 0, "there is no output channel");
  LITECHECK_REQUIRE(weights.quantization.block_size == 0, "only int4 weights may have blocks");
  LITECHECK_TRY(check_weights(operands, channels));
  if (operands.bias != nullptr) LITECHECK_TRY(check_bias(operands, channels));
  const Result<ActivationRange> range = activation_range(operands.activation, operands.output);
  LITECHECK_TRY(range);
  Plan plan{.params = params_of(operands.code, input, &weights, operands.bias, operands.output),
            .rounding = rounding};
  plan.params.clamp = *range;
  plan.params.output_channels = channels;
  if (!input.is_quantized()) return plan;

  const std::vector<float>& scales = weights.quantization.scales;
  plan.params.is_per_channel = scales.size() > 1;
  const auto multiplier_for = [&](float scale) {
    return multiplier_of(scale_of(input) * scale / scale_of(operands.output));
  };
  const Multiplier first = multiplier_for(scales[0]);
  plan.mantissas.assign(static_cast<size_t>(channels), first.mantissa);
  plan.shifts.assign(static_cast<size_t>(channels), first.shift);
  plan.filter_scales.assign(static_cast<size_t>(channels), scales[0]);
  for (size_t i = 1; i < scales.size(); ++i) {
    const Multiplier multiplier = multiplier_for(scales[i]);
    plan.mantissas[i] = multiplier.mantissa;
    plan.shifts[i] = multiplier.shift;
    plan.filter_scales[i] = scales[i];
  }
  return plan;
}

}  // namespace litecheck::kernels
