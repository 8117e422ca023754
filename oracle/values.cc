#include "oracle/values.h"

#include <cfloat>
#include <cmath>

#include "model/vectorized.h"
#include "oracle/rule.h"

namespace litecheck::oracle {

double step_of(const Tensor& tensor) { return tensor.is_quantized() ? tensor.scale() : 1.0; }

double origin_of(const Tensor& tensor) {
  return tensor.is_quantized() ? static_cast<double>(tensor.zero_point()) : 0.0;
}

LITECHECK_VECTORIZED std::vector<double> scaled_values(const Tensor& tensor, double step) {
  std::vector<double> values = to_doubles(tensor.type, tensor.data);
  const double origin = origin_of(tensor);
  if (origin == 0 && step == 1) return values;
  for (double& value : values) value = (value - origin) * step;
  return values;
}

std::vector<double> real_values(const Tensor& tensor) {
  return scaled_values(tensor, step_of(tensor));
}

LITECHECK_VECTORIZED std::vector<double> magnitudes(std::vector<double> values) {
  for (double& value : values) value = std::abs(value);
  return values;
}

LITECHECK_VECTORIZED double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  const size_t count = values.size();
#pragma omp simd reduction(max : largest)
  for (size_t i = 0; i < count; ++i) largest = greater(largest, std::abs(values[i]));
  return largest;
}

bool has_denormal(const Tensor& tensor) {
  const auto is_denormal = [](float value) { return (value != 0) & (std::abs(value) < FLT_MIN); };
  return tensor.type == DataType::FLOAT32 &&
         std::ranges::count_if(tensor.data.as<float>(), is_denormal) > 0;
}

bool has_nan(const Tensor& tensor) {
  return tensor.type == DataType::FLOAT32 &&
         std::ranges::any_of(tensor.data.as<float>(),
                             [](float value) { return std::isnan(value); });
}

Activation relu_clamp(OpCode code) { return find_rule(code)->traits.clamp; }

Interval activation_limits(Activation activation) {
  switch (activation) {
    case Activation::RELU:
      return {0, kInfinity};
    case Activation::RELU_N1_TO_1:
      return {-1, 1};
    case Activation::RELU6:
      return {0, 6};
    default:
      return kAllNumbers;
  }
}

}  // namespace litecheck::oracle
