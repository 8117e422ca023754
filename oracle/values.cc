#include "oracle/values.h"

#include <cmath>

#include "oracle/rule.h"

namespace litecheck::oracle {

double step_of(const Tensor& tensor) { return tensor.is_quantized() ? tensor.scale() : 1.0; }

double origin_of(const Tensor& tensor) {
  return tensor.is_quantized() ? static_cast<double>(tensor.zero_point()) : 0.0;
}

std::vector<double> scaled_values(const Tensor& tensor, double step) {
  std::vector<double> values = to_doubles(tensor.type, tensor.data);
  const double origin = origin_of(tensor);
  if (origin == 0 && step == 1) return values;
  for (double& value : values) value = (value - origin) * step;
  return values;
}

std::vector<double> real_values(const Tensor& tensor) {
  return scaled_values(tensor, step_of(tensor));
}

std::vector<double> magnitudes(std::vector<double> values) {
  for (double& value : values) value = std::abs(value);
  return values;
}

double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

bool has_denormal(const Tensor& tensor) {
  return tensor.type == DataType::FLOAT32 &&
         std::ranges::any_of(tensor.data.as<float>(),
                             [](float value) { return std::fpclassify(value) == FP_SUBNORMAL; });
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
