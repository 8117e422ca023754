#pragma once

#include <span>

#include "kernels/kernel.h"

// What the ops with state share.
namespace litecheck::kernels {

// No operand is empty. The states are variables of their own, and no other operand is one.
Status check_state_operands(const Node& node, const OperandList& operands);
// Float, or with one scale and no zero point.
Status check_plain_weights(const Tensor& weights, DataType type, const Shape& shape);
Status check_vector_bias(const Tensor& bias, DataType type, int32_t length);

// Reads and writes the elements of a checked tensor as real numbers, so that one kernel serves
// every mix of types. A uint8 tensor holds int8 weights, as old converters wrote them.
class RealElements {
 public:
  RealElements() = default;
  explicit RealElements(const Tensor& tensor);
  // Integers that count in steps of `step`.
  RealElements(DataType type, double step) : type_(type), step_(step) {}

  [[nodiscard]] double step() const { return step_; }

  [[nodiscard]] double read(const void* data, size_t index) const;
  // One of the vectors that lie in `data`, each as long as `values`.
  void read_vector(const void* data, size_t vector, std::span<double> values) const;
  // Such a vector of weights, times the values.
  [[nodiscard]] double dot(const void* data, size_t vector, std::span<const double> values) const;

  // The nearest value that an integer element holds, if `real` is not NaN. Floats stay as they are.
  [[nodiscard]] double rounded(double real) const;
  void write(void* data, size_t index, double real) const;

 private:
  [[nodiscard]] double nearest_code(double real) const;

  DataType type_ = DataType::FLOAT32;
  double step_ = 1;
  double zero_point_ = 0;
};

// The elements of an optional bias for sums in steps of `unit`.
RealElements bias_elements(const Tensor* bias, double unit);

}  // namespace litecheck::kernels
