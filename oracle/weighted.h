#pragma once

#include <functional>

#include "oracle/bounds.h"
#include "oracle/hybrid.h"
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
  // The weights' axis that has an entry for each output channel.
  int32_t channel_axis = 0;
  // For hybrid weights.
  InputGroups groups{};
};

// Types, quantization and the bias. The weights' rank must be known to be right.
Status require_weighted(OpCode op, const WeightedSum& sum, DataType output_type);

// Adds the products into `sums`, which holds the bias.
using Accumulate =
    std::function<void(const std::vector<double>& input, const std::vector<double>& weights,
                       std::vector<double>& sums)>;
RealOutput evaluate_weighted(const WeightedSum& sum, const Accumulate& accumulate);
// For float operands.
std::vector<double> weighted_errors(const Precision& precision, const WeightedSum& sum,
                                    const Accumulate& accumulate);
Allowance allow_weighted(const WeightedSum& sum);

// For an op whose second operand is its weights.
std::vector<Requantization> weighted_steps(RoundingRule rule, const Node& node,
                                           std::span<const double> results);
inline constexpr Requantizer kWeightedRequantizer{kQuantizedTypes, weighted_steps};
inline constexpr TypeSet kNarrowWeights{DataType::INT4, kHybrid};
inline constexpr Traits kSumsProducts{.sums_products = true, .takes_nan = true};

// Swaps the two axes of a row-major matrix.
std::vector<double> transposed(std::span<const double> matrix, size_t rows);

// Adds [rows, depth] times [depth, columns] into `sums`.
void multiply_into(std::span<const double> left, std::span<const double> right, size_t depth,
                   double* sums);

// sums[i] += factor * values[i]
inline void add_scaled(double* sums, double factor, const double* values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; ++i) sums[i] += factor * values[i];
}

// The same for each factor in turn, with rows that lie `stride` apart. Four share a pass over the
// sums.
inline void add_combination(double* sums, std::span<const double> factors, const double* rows,
                            size_t stride, size_t count) {
  size_t row = 0;
  for (; row + 4 <= factors.size(); row += 4) {
    const double* factor = &factors[row];
    const double* values = rows + row * stride;
#pragma omp simd
    for (size_t i = 0; i < count; ++i) {
      sums[i] = sums[i] + factor[0] * values[i] + factor[1] * values[stride + i] +
                factor[2] * values[2 * stride + i] + factor[3] * values[3 * stride + i];
    }
  }
  for (; row < factors.size(); ++row) add_scaled(sums, factors[row], rows + row * stride, count);
}

}  // namespace litecheck::oracle
