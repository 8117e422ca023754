#pragma once

#include <span>
#include <vector>

#include "model/node.h"
#include "oracle/interval.h"

namespace litecheck::oracle {

// Whether its elements are whole numbers that stand for themselves.
inline bool is_plain_integer(const Tensor& tensor) {
  return !is_float(tensor.type) && !tensor.is_quantized();
}

// The size of one step: the scale of a quantized tensor, else 1.
double step_of(const Tensor& tensor);
// The code that stands for 0.
double origin_of(const Tensor& tensor);

// Each element in steps from the origin, times `step`.
std::vector<double> scaled_values(const Tensor& tensor, double step);
// The real values of a tensor with one scale or none.
std::vector<double> real_values(const Tensor& tensor);

std::vector<double> magnitudes(std::vector<double> values);
double largest_magnitude(std::span<const double> values);
bool has_denormal(const Tensor& tensor);
bool has_nan(const Tensor& tensor);

// As a processor that flushes denormals sees it.
inline double flushed(double value, double smallest_normal) {
  return std::abs(value) < smallest_normal ? std::copysign(0.0, value) : value;
}

// As IEEE 754's minimum and maximum: NaN if either is.
inline double smaller(double a, double b) { return b < a || std::isnan(b) ? b : a; }
inline double larger(double a, double b) { return b > a || std::isnan(b) ? b : a; }

Interval activation_limits(Activation activation);
// The activation that RELU, RELU6 or RELU_N1_TO_1 stands for.
Activation relu_clamp(OpCode code);

}  // namespace litecheck::oracle
