#include "oracle/judge.h"

#include <cmath>
#include <limits>

namespace litecheck::oracle {
namespace {

template <typename T>
size_t count_wrong(const ExpectedOutput& expected, std::span<const T> values) {
  size_t right = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const Interval allowed = expected.allowed(i);
    const auto value = static_cast<double>(values[i]);
    right += (value >= allowed.low) & (value <= allowed.high);
  }
  return values.size() - right;
}

// How far outside its interval a value is, in units of what bad rounding could explain: one code,
// or the precision of a 16-bit float.
double severity(const ExpectedOutput& expected, size_t index, double value) {
  if (std::isnan(value)) return std::numeric_limits<double>::infinity();
  const Interval allowed = allowed_values(expected, index);
  const double excess = std::max(allowed.low - value, value - allowed.high);
  if (excess <= 0 || expected.type != DataType::FLOAT32) return excess;
  return excess / (0x1p-8 * std::abs(expected.exact[index]) + 0x1p12 * expected.bounds[index]);
}

}  // namespace

Interval allowed_values(const ExpectedOutput& expected, size_t index) {
  const Interval allowed = expected.allowed(index);
  if (expected.type == DataType::FLOAT32) return allowed;
  return {std::ceil(allowed.low) + 0.0, std::floor(allowed.high) + 0.0};  // Adding 0 clears -0.
}

double largest_error(const Expectation& expectation, std::span<const Buffer> outputs) {
  double largest = 0;
  for (size_t output = 0; output < outputs.size(); ++output) {
    const ExpectedOutput& expected = expectation.outputs[output];
    with_type(expected.type, [&]<typename T>(T) {
      const std::span<const T> values = outputs[output].as<T>();
      for (size_t i = 0; i < values.size(); ++i) {
        const auto value = static_cast<double>(values[i]);
        const double exact = expected.exact[i];
        const double error =
            std::max(std::min(std::max(exact, expected.floor.low), expected.ceiling.low) - value,
                     value - std::min(std::max(exact, expected.floor.high), expected.ceiling.high));
        // Errors of the size of the oracle's own rounding count as none.
        if (error <= largest * expected.bounds[i] || (std::is_integral_v<T> && error < 1e-9))
          continue;
        largest = std::isnan(error) ? INFINITY : error / expected.bounds[i];
      }
    });
  }
  return largest;
}

Verdict judge(const Expectation& expectation, std::span<const Buffer> outputs) {
  Verdict verdict;
  double worst = 0;
  for (size_t output = 0; output < outputs.size(); ++output) {
    const ExpectedOutput& expected = expectation.outputs[output];
    const size_t wrong = with_type(expected.type, [&]<typename T>(T) {
      return count_wrong(expected, outputs[output].as<T>());
    });
    if (wrong == 0) continue;
    verdict.wrong += wrong;
    const std::vector<double> values = to_doubles(expected.type, outputs[output]);
    for (size_t i = 0; i < values.size(); ++i) {
      const double distance = severity(expected, i, values[i]);
      if (distance <= worst) continue;
      worst = distance;
      verdict = {verdict.wrong, output, i, values[i], distance > 1};
    }
  }
  return verdict;
}

}  // namespace litecheck::oracle
