#include "oracle/weighted.h"

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle {

Status require_weighted(const WeightedSum& sum, int32_t channel_axis) {
  const DataType type = sum.input.type;
  LITECHECK_TRY(require_activation(sum.input, kFloatAndQuantized));
  // FULLY_CONNECTED applies the zero point of weights that have one scale.
  const bool may_have_zero_point = sum.weights.rank() == 2 && type == DataType::INT8 &&
                                   sum.weights.type == DataType::INT8 &&
                                   sum.weights.quantization.scales.size() == 1;
  LITECHECK_TRY(may_have_zero_point ? require_activation(sum.weights, {type})
                                    : require_weights(sum.weights, type, channel_axis));
  LITECHECK_TRY(require_activation(sum.output, {type}));
  LITECHECK_TRY(require_clamp(sum.activation));
  LITECHECK_REQUIRE(sum.input.count() > 0 && sum.weights.count() > 0, "an operand is empty");
  if (sum.bias == nullptr) return {};
  const bool is_wide = type == DataType::INT16 && sum.bias->type != DataType::INT32;
  const DataType integer = is_wide ? DataType::INT64 : DataType::INT32;
  return require_bias(*sum.bias, {is_quantized(type) ? integer : type},
                      sum.weights.shape[static_cast<size_t>(channel_axis)]);
}

RealOutputs evaluate_weighted(const WeightedSum& sum, const Accumulate& accumulate) {
  // In steps, where float64 sums of integers are exact. The scales are applied last.
  const std::vector<double> input = scaled_values(sum.input, 1);
  const std::vector<double> weights = scaled_values(sum.weights, 1);
  const size_t count = sum.output.count();
  RealOutput result;
  if (sum.bias != nullptr) {
    const std::vector<double> bias = scaled_values(*sum.bias, 1);
    result.values.reserve(count);
    while (result.values.size() < count)
      result.values.insert(result.values.end(), bias.begin(), bias.end());
  }
  result.values.resize(count);
  if (sum.output.type == DataType::FLOAT32) {
    result.errors = magnitudes(result.values);
    accumulate(input, weights, result.values);
    accumulate(magnitudes(input), magnitudes(weights), result.errors);
    // A flushed operand loses its whole product with the other one.
    const double flush = kFloatFlush * (2 + largest_magnitude(input) + largest_magnitude(weights));
    for (double& error : result.errors) error = float_sum_error(error, sum.terms + 1, flush);
    return only(std::move(result));
  }
  accumulate(input, weights, result.values);
  const std::vector<float>& scales = sum.weights.quantization.scales;
  const double input_scale = step_of(sum.input);
  for (size_t row = 0; row < count; row += scales.size()) {
    for (size_t i = 0; i < scales.size(); ++i) result.values[row + i] *= input_scale * scales[i];
  }
  return only(std::move(result));
}

Allowance allow_weighted(const WeightedSum& sum) {
  if (!is_quantized(sum.input.type)) return {.activation = sum.activation};
  std::vector<double> multipliers;
  multipliers.reserve(sum.weights.quantization.scales.size());
  for (const float scale : sum.weights.quantization.scales)
    multipliers.push_back(step_of(sum.input) * scale / step_of(sum.output));
  Allowance allowance = requantized(multipliers);
  allowance.activation = sum.activation;
  Standing& standing = allowance.standing;
  const auto [smallest, largest] = std::ranges::minmax(multipliers);
  standing.edge_if(largest >= 1, "a multiplier of 1 or more");

  const bool is_int16 = sum.input.type == DataType::INT16;
  if (is_int16) {
    // The mantissa is cut to 15 bits and is at least 2^14, so it is off by up to 2^-15 of itself.
    allowance.relative += 0x1p-15;
    standing.extreme_if(largest * (1 + kMultiplierError) >= 128 || smallest < 0x1p-32,
                        "a 16x8 multiplier outside 2^-32..128");
  }
  // Two products of -128 and -128 overflow a 16-bit lane, which only 8-bit kernels use.
  if (sum.input.type == DataType::INT8 && sum.weights.is_constant) {
    const auto weights = sum.weights.data.as<int8_t>();
    standing.extreme_if(std::ranges::find(weights, INT8_MIN) != weights.end(),
                        "a weight of -128, which fast kernels need not handle");
  }
  const double largest_product =
      (is_int16 ? 32768.0 : 255.0) * largest_magnitude(scaled_values(sum.weights, 1));
  const double largest_bias =
      sum.bias == nullptr ? 0 : largest_magnitude(scaled_values(*sum.bias, 1));
  const bool is_wide = is_int16 && (sum.bias == nullptr || sum.bias->type == DataType::INT64);
  standing.extreme_if(sum.terms * largest_product + largest_bias >= (is_wide ? 0x1p47 : 0x1p31),
                      "an accumulator that can pass its type");
  return allowance;
}

std::vector<double> transposed(std::span<const double> matrix, size_t rows) {
  const size_t columns = matrix.size() / rows;
  std::vector<double> result(matrix.size());
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column)
      result[column * rows + row] = matrix[row * columns + column];
  }
  return result;
}

}  // namespace litecheck::oracle
