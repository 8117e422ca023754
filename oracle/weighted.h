#pragma once

#include <functional>

#include "oracle/rule.h"

// What the convolutions and the matrix products share.
namespace litecheck::oracle {

// Each output is a sum of `terms` products of an input and a weight, and an optional bias. Output
// channels are the last axis.
struct WeightedSum {
  const Tensor& input;
  const Tensor& weights;
  const Tensor* bias;
  const Tensor& output;
  double terms;
  Activation activation;
};

// Types, quantization and the bias. The weights' rank must be known to be right.
Status require_weighted(const WeightedSum& sum, int32_t channel_axis);

// Adds the products into `sums`, which holds the bias.
using Accumulate =
    std::function<void(const std::vector<double>& input, const std::vector<double>& weights,
                       std::vector<double>& sums)>;
RealOutputs evaluate_weighted(const WeightedSum& sum, const Accumulate& accumulate);
Allowance allow_weighted(const WeightedSum& sum);

// Swaps the two axes of a row-major matrix.
std::vector<double> transposed(std::span<const double> matrix, size_t rows);

// sums[i] += factor * values[i]
inline void add_scaled(double* sums, double factor, const double* values, size_t count) {
  for (size_t i = 0; i < count; ++i) sums[i] += factor * values[i];
}

}  // namespace litecheck::oracle
