#include "oracle/carried_arithmetic.h"

#include "oracle/hybrid.h"
#include "oracle/values.h"

namespace litecheck::oracle {

ValueGrid::ValueGrid(const Tensor& tensor) {
  if (!tensor.is_quantized()) return;
  const auto [min, max] = code_range(tensor.type);
  step = step_of(tensor);
  range = {(min - origin_of(tensor)) * step, (max - origin_of(tensor)) * step};
}

ValueGrid::ValueGrid(double step_size)
    : step(step_size), range{INT16_MIN * step_size, INT16_MAX * step_size} {}

Interval ValueGrid::stored(Interval value) const {
  if (step == 0) return value;
  constexpr double kDivisionSlack = 1e-9;
  return clamped({std::ceil(value.low / step - kDivisionSlack) * step,
                  std::floor(value.high / step + kDivisionSlack) * step},
                 range);
}

WeightRows::WeightRows(const Tensor& stored, const Tensor* stored_bias, const ValueGrid& input)
    : weights(stored.type == DataType::UINT8 ? real_weights(stored) : real_values(stored)),
      largest(largest_magnitude(weights)),
      unit(input.step * step_of(stored)) {
  if (stored_bias != nullptr) bias = scaled_values(*stored_bias, unit == 0 ? 1 : unit);
}

CarriedArithmetic::CarriedArithmetic(const Tensor& data, const Tensor& weights,
                                     const Precision& precision)
    : precision_(precision),
      is_integer_(data.is_quantized()),
      is_hybrid_(!is_integer_ && weights.is_quantized()),
      is_wide_(data.type == DataType::INT16) {}

std::vector<Factor> CarriedArithmetic::factors(std::span<const Interval> values) {
  std::vector<Factor> each;
  each.reserve(values.size());
  for (const Interval value : values) {
    is_defined_ &= is_integer_ || magnitude_of(value) <= precision_.largest;
    each.push_back({centre_of(value), radius_of(value)});
  }
  return each;
}

// The error of a symmetric grid grows with each value's magnitude, and no asymmetric one is
// coarser.
std::vector<Factor> CarriedArithmetic::quantized_factors(std::span<const Interval> values) {
  std::vector<Factor> each = factors(values);
  if (!is_hybrid_) return each;
  std::vector<double> largest(values.size());
  std::ranges::transform(values, largest.begin(), magnitude_of);
  const std::vector<double> errors = quantization_errors(largest, {.length = values.size()});
  for (size_t i = 0; i < each.size(); ++i) each[i].error += errors[i];
  return each;
}

Interval CarriedArithmetic::dot(const WeightRows& rows, size_t row, std::span<const Factor> values,
                                size_t terms) {
  const double* weight = &rows.weights[row * values.size()];
  double sum = rows.bias.empty() ? 0 : rows.bias[row];
  double magnitude = std::abs(sum);
  double spread = 0;
  double largest = 0;
  for (const Factor& value : values) {
    const double product = *weight * value.centre;
    sum += product;
    magnitude += std::abs(product);
    spread += std::abs(*weight++) * value.error;
    largest = std::max(largest, std::abs(value.centre) + value.error);
  }
  magnitude += spread;
  if (is_integer_) {
    // The sum is exact, but for the oracle's own rounding.
    const Interval exact = widened(exactly(sum), spread + 0x1p-48 * magnitude);
    const double limit = (is_wide_ ? 0x1p47 : 0x1p31) * rows.unit;
    return magnitude < limit ? exact : hull(exact, widened(exactly(0), 1.01 * limit));
  }
  // A flushed operand loses its whole product with the other one. A hybrid kernel forms a scale,
  // converts its sum and scales that.
  const double flushes = 2 + largest + rows.largest;
  const double error = float_sum_error(precision_, magnitude,
                                       static_cast<double>(terms + (is_hybrid_ ? 3 : 0)), flushes);
  is_defined_ &= std::isfinite(error);
  return widened(exactly(sum), spread + error);
}

Interval CarriedArithmetic::summed(Interval value, double magnitude, size_t terms) {
  if (is_integer_) return value;
  const double error = float_sum_error(precision_, magnitude, static_cast<double>(terms));
  is_defined_ &= std::isfinite(error);
  return widened(value, error);
}

Interval CarriedArithmetic::rescaled(Interval value, double unit, double step) {
  if (!is_integer_) return value;
  const double multiplier = unit / step;
  const double magnitude = magnitude_of(value);
  is_defined_ &= multiplier < 0x1p30 && magnitude < 0x1p30 * step;
  return widened(
      value, (kHalfStep + double_rounding_error(multiplier)) * step + kMultiplierError * magnitude);
}

// The 16x8 rule cuts the multiplier to 15 bits, and takes only some shifts.
Interval CarriedArithmetic::rescaled_sum(Interval sum, const WeightRows& rows, double step) {
  if (!is_wide_) return rescaled(sum, rows.unit, step);
  is_defined_ &= rows.unit >= 0x1p-32 * step && rows.unit < 128 * step;
  return widened(rescaled(sum, rows.unit, step), 0x1p-15 * magnitude_of(sum));
}

}  // namespace litecheck::oracle
