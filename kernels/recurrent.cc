#include "kernels/recurrent.h"

#include <cmath>

#include "kernels/operands.h"

namespace litecheck::kernels {

Status check_state_operands(const Node& node, const OperandList& operands) {
  const std::vector<int32_t>& indices = node.op().inputs;
  for (size_t i = 0; i < indices.size(); ++i) {
    if (!node.has_input(i)) continue;
    const Tensor& input = node.input(i);
    LITECHECK_REQUIRE(input.count() > 0, "operand {} is empty", i);
    const bool is_state = operands[i].role == Role::kState;
    LITECHECK_REQUIRE(input.is_variable == is_state, "operand {} must {}be a variable", i,
                      is_state ? "" : "not ");
    LITECHECK_REQUIRE(
        !is_state || (!input.is_constant && std::ranges::count(indices, indices[i]) == 1),
        "a state is a constant, or is used twice");
  }
  return {};
}

Status check_plain_weights(const Tensor& weights, DataType type, const Shape& shape) {
  LITECHECK_TRY(check_activation_of(weights, type));
  LITECHECK_REQUIRE(zero_point_of(weights) == 0, "the weights have a zero point");
  LITECHECK_REQUIRE(weights.shape == shape, "weights have the shape {}, not {}",
                    shape_text(weights.shape), shape_text(shape));
  return {};
}

Status check_vector_bias(const Tensor& bias, DataType type, int32_t length) {
  LITECHECK_REQUIRE(bias.type == type && bias.shape == Shape{length}, "a bias must be {} [{}]",
                    type_name(type), length);
  const std::vector<int64_t>& zero_points = bias.quantization.zero_points;
  LITECHECK_REQUIRE(is_float(type) || std::ranges::count(zero_points, 0) == std::ssize(zero_points),
                    "a bias has a zero point");
  return {};
}

RealElements::RealElements(const Tensor& tensor)
    : type_(tensor.type == DataType::UINT8 ? DataType::INT8 : tensor.type),
      step_(scale_of(tensor)),
      zero_point_(zero_point_of(tensor)) {}

double RealElements::read(const void* data, size_t index) const {
  const double stored = with_type(type_, [&]<typename T>(T) {
    return static_cast<double>(static_cast<const T*>(data)[index]);
  });
  return (stored - zero_point_) * step_;
}

void RealElements::read_vector(const void* data, size_t vector, std::span<double> values) const {
  for (size_t i = 0; i < values.size(); ++i) values[i] = read(data, vector * values.size() + i);
}

double RealElements::dot(const void* data, size_t vector, std::span<const double> values) const {
  return step_ * with_type(type_, [&]<typename T>(T) {
           const T* weight = static_cast<const T*>(data) + vector * values.size();
           double sum = 0;
           for (const double value : values) sum += static_cast<double>(*weight++) * value;
           return sum;
         });
}

double RealElements::nearest_code(double real) const {
  const auto [min, max] = code_range(type_);
  return std::clamp<double>(std::round(real / step_) + zero_point_, min, max);
}

double RealElements::rounded(double real) const {
  return is_float(type_) ? real : (nearest_code(real) - zero_point_) * step_;
}

void RealElements::write(void* data, size_t index, double real) const {
  with_type(type_, [&]<typename T>(T) {
    static_cast<T*>(data)[index] = static_cast<T>(is_float(type_) ? real : nearest_code(real));
  });
}

RealElements bias_elements(const Tensor* bias, double unit) {
  if (bias == nullptr || is_float(bias->type)) return {};
  return {bias->type, unit};
}

}  // namespace litecheck::kernels
