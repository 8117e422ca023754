#include "oracle/bounds.h"

#include <cfloat>
#include <cmath>
#include <limits>

#include "oracle/values.h"

namespace litecheck::oracle {

double double_rounding_error(double multiplier) {
  // A multiplier in [2^-(s+1), 2^-s) shifts right by s, so the error is the power of two at or
  // below it. Near a power of two, s depends on how the multiplier was formed: take the worse.
  if (multiplier * (1 - kMultiplierError) >= 0.5) return 0;
  constexpr uint64_t kExponentBits = uint64_t{0x7FF} << 52;
  const auto bits = std::bit_cast<uint64_t>(multiplier * (1 + kMultiplierError));
  return std::min(std::bit_cast<double>(bits & kExponentBits), 0.25);
}

Allowance requantized(std::span<const double> multipliers) {
  Allowance allowance{.absolute = {}, .relative = kMultiplierError};
  allowance.absolute.reserve(multipliers.size());
  for (const double multiplier : multipliers) {
    allowance.absolute.push_back(kHalfStep + double_rounding_error(multiplier));
    allowance.standing.extreme_if(multiplier >= 0x1p30, "a multiplier of 2^30 or more");
  }
  return allowance;
}

Allowance weighted_sum_allowance(const WeightedSum& sum) {
  if (!is_quantized(sum.input.type)) return {};
  std::vector<double> multipliers;
  multipliers.reserve(sum.weights.quantization.scales.size());
  for (const float weight_scale : sum.weights.quantization.scales) {
    multipliers.push_back(step_of(sum.input) * weight_scale / step_of(sum.output));
  }
  Allowance allowance = requantized(multipliers);
  Standing& standing = allowance.standing;
  const auto [smallest, largest] = std::ranges::minmax(multipliers);
  standing.edge_if(largest >= 1, "a multiplier of 1 or more");

  const bool is_16x8 = sum.input.type == DataType::INT16;
  if (is_16x8) {
    // The mantissa is cut to 15 bits and is at least 2^14, so it is off by up to 2^-15 of itself.
    allowance.relative += 0x1p-15;
    standing.extreme_if(largest * (1 + kMultiplierError) >= 128 || smallest < 0x1p-32,
                        "a 16x8 multiplier outside 2^-32..128");
  }
  if (sum.weights.type == DataType::INT8) {
    const auto weights = sum.weights.data.as<int8_t>();
    standing.extreme_if(std::ranges::find(weights, INT8_MIN) != weights.end(),
                        "a weight of -128, which fast kernels need not handle");
  }
  const double largest_product = is_16x8 ? 32768.0 * 127 : 255.0 * 255;
  const double largest_bias =
      sum.bias == nullptr ? 0 : largest_magnitude(scaled_values(*sum.bias, 1));
  const bool is_wide = is_16x8 && (sum.bias == nullptr || sum.bias->type == DataType::INT64);
  standing.extreme_if(sum.terms * largest_product + largest_bias >= (is_wide ? 0x1p47 : 0x1p31),
                      "an accumulator that can pass its type");
  return allowance;
}

double float_sum_error(double magnitude_sum, double terms, double flush) {
  const double error = (terms + 2) * (kFloatUlp * magnitude_sum + flush);
  return magnitude_sum + error < FLT_MAX ? error : std::numeric_limits<double>::infinity();
}

}  // namespace litecheck::oracle
