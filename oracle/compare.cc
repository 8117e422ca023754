#include "oracle/compare.h"

#include <cmath>
#include <numeric>

#include "model/half.h"
#include "model/vectorized.h"

namespace litecheck::oracle {
namespace {

// A bool is held to its interval, as a comparison of nearly equal reals may allow both values.
bool is_judged_by_bytes(DataType type) { return is_exact(type) && type != DataType::BOOL; }

struct Survey {
  size_t wrong;
  // Of finite results. Errors of the size of the oracle's own rounding count as none.
  double largest_share;
};

LITECHECK_VECTORIZED Survey survey_values(const ExpectedOutput& expected,
                                          std::span<const double> values) {
  const double no_error = is_float(expected.type) ? 0 : 1e-9;
  // Counted in a double, which shares the lanes of the comparisons.
  double wrong = 0;
  double largest = 0;
#pragma omp simd reduction(+ : wrong) reduction(max : largest)
  for (size_t i = 0; i < values.size(); ++i) {
    const double value = values[i];
    const double exact = expected.exact[i];
    wrong += expected.allowed(i).contains(value) ? 0.0 : 1.0;
    const Interval clamped = expected.clamped(exact, exact);
    const double error = greater(clamped.low - value, value - clamped.high);
    const double share = error / expected.bounds[i];
    const bool counts = (error > no_error) & (std::abs(exact) < kInfinity) & (share > largest);
    largest = counts ? share : largest;
  }
  return {static_cast<size_t>(wrong), is_exact(expected.type) ? 0 : largest};
}

Survey survey(const ExpectedOutput& expected, const Buffer& output) {
  if (!is_judged_by_bytes(expected.type))
    return survey_values(expected, to_doubles(expected.type, output));
  return with_type(expected.type, [&]<typename T>(T) {
    const std::span<const T> values = output.as<T>();
    return Survey{
        std::transform_reduce(values.begin(), values.end(), expected.bytes.as<T>().begin(),
                              size_t{0}, std::plus{}, std::not_equal_to{}),
        0};
  });
}

// How far outside its interval a value is, in units of what bad rounding could explain: one code,
// or the precision of a 16-bit float.
double severity(const ExpectedOutput& expected, size_t index, double value) {
  if (std::isnan(value) || !std::isfinite(expected.exact[index])) return kInfinity;
  const Interval allowed = allowed_values(expected, index);
  const double excess = std::max(allowed.low - value, value - allowed.high);
  if (excess <= 0 || !is_float(expected.type)) return excess;
  // The bounds of float16 are too near its values to be multiplied like those of float32.
  const double bounds = expected.type == DataType::FLOAT16 ? 4 : 0x1p12;
  return excess / (0x1p-8 * std::abs(expected.exact[index]) + bounds * expected.bounds[index]);
}

std::string place_text(DataType type, size_t index) {
  if (type != DataType::COMPLEX64) return std::to_string(index);
  return std::format("{}, {} part", index / 2, index % 2 == 0 ? "real" : "imaginary");
}

std::string allowed_text(const ExpectedOutput& expected, size_t index) {
  if (is_exact(expected.type)) return "only " + element_text(expected.type, expected.bytes, index);
  const auto [low, high] = allowed_values(expected, index);
  if (std::isnan(low)) return "only NaN";
  // A float is rounded inward, or a wrong value could be shown as the limit itself.
  const auto limit_text = [&](double limit, float inward) {
    if (!is_float(expected.type)) return std::format("{:.0f}", limit);
    const auto nearest = static_cast<float>(limit);
    const bool is_outside = inward > 0 ? nearest < limit : nearest > limit;
    return std::format("{}", is_outside ? std::nextafter(nearest, inward) : nearest);
  };
  return std::format("{}..{} (real value {:.9g})", limit_text(low, INFINITY),
                     limit_text(high, -INFINITY), expected.exact[index]);
}

}  // namespace

bool allows(const ExpectedOutput& expected, const Buffer& output, size_t index) {
  if (is_float(expected.type)) {
    return expected.allowed(index).contains(expected.type == DataType::FLOAT16
                                                ? from_half(output.as<uint16_t>()[index])
                                                : output.as<float>()[index]);
  }
  return with_type(expected.type, [&]<typename T>(T) {
    const T value = output.as<T>()[index];
    if (is_judged_by_bytes(expected.type)) return value == expected.bytes.as<T>()[index];
    return expected.allowed(index).contains(static_cast<double>(value));
  });
}

std::string mismatch_text(const Expectation& expectation, std::span<const Buffer> outputs) {
  if (expectation.given) return mismatch_text(expectation.given(outputs), outputs);
  const auto [wrong, output, index, is_gross, error] = compare(expectation, outputs);
  const ExpectedOutput& expected = expectation.outputs[output];
  return std::format(
      "output {} element {}: got {}, allowed {}{}", output, place_text(expected.type, index),
      element_text(expected.type, outputs[output], index), allowed_text(expected, index),
      wrong > 1 ? std::format("; {} more are wrong", wrong - 1) : "");
}

Comparison compare(const Expectation& expectation, std::span<const Buffer> outputs) {
  if (expectation.given) return compare(expectation.given(outputs), outputs);
  Comparison comparison;
  double worst = 0;
  for (size_t output = 0; output < outputs.size(); ++output) {
    const ExpectedOutput& expected = expectation.outputs[output];
    const auto [wrong, largest_share] = survey(expected, outputs[output]);
    comparison.error = std::max(comparison.error, largest_share);
    if (wrong == 0) continue;
    comparison.wrong += wrong;
    // A clamp can rule out a value that is within its bound.
    comparison.error = std::max(comparison.error, std::nextafter(1.0, 2.0));
    const std::vector<double> values = to_doubles(expected.type, outputs[output]);
    for (size_t i = 0; i < values.size(); ++i) {
      if (allows(expected, outputs[output], i)) continue;
      if (is_exact(expected.type) || !std::isfinite(expected.exact[i]) || std::isnan(values[i]))
        comparison.error = kInfinity;
      const double distance =
          is_exact(expected.type) ? kInfinity : severity(expected, i, values[i]);
      if (distance <= worst) continue;
      worst = distance;
      comparison = {comparison.wrong, output, i, distance > 1, comparison.error};
    }
  }
  return comparison;
}

}  // namespace litecheck::oracle
