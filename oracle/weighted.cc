#include "oracle/weighted.h"

#include <algorithm>
#include <mdspan>

#include "model/vectorized.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

// The bias in steps, or 0, for each output element.
std::vector<double> biases_of(const WeightedSum& sum) {
  const size_t count = sum.output.count();
  std::vector<double> biases;
  if (sum.bias != nullptr) {
    const std::vector<double> bias = scaled_values(*sum.bias, 1);
    biases.reserve(count);
    while (biases.size() < count) biases.append_range(bias);
  }
  biases.resize(count);
  return biases;
}

// No partial sum, in any order, is larger than this.
std::vector<double> magnitude_sums(const WeightedSum& sum, const Accumulate& accumulate,
                                   std::vector<double> input, std::vector<double> weights) {
  std::vector<double> sums = magnitudes(biases_of(sum));
  accumulate(magnitudes(std::move(input)), magnitudes(std::move(weights)), sums);
  return sums;
}

std::vector<double> float_errors(const Precision& precision, const WeightedSum& sum,
                                 const Accumulate& accumulate, std::vector<double> input,
                                 std::vector<double> weights) {
  // A flushed operand loses its whole product with the other one.
  const double flushes = 2 + largest_magnitude(input) + largest_magnitude(weights);
  std::vector<double> errors =
      magnitude_sums(sum, accumulate, std::move(input), std::move(weights));
  for (double& error : errors) error = float_sum_error(precision, error, sum.terms + 1, flushes);
  return errors;
}

// Infinite for each sum that can pass its accumulator on this data; empty if no data could.
std::vector<double> overflow_errors(const WeightedSum& sum, const Accumulate& accumulate,
                                    std::vector<double> input, std::vector<double> weights) {
  const bool is_int16 = sum.input.type == DataType::INT16;
  const bool is_wide = is_int16 && (sum.bias == nullptr || sum.bias->type == DataType::INT64);
  const double limit = is_wide ? 0x1p47 : 0x1p31;
  const double largest_product = (is_int16 ? 32768.0 : 255.0) * largest_magnitude(weights);
  const double largest_bias =
      sum.bias == nullptr ? 0 : largest_magnitude(scaled_values(*sum.bias, 1));
  if (sum.terms * largest_product + largest_bias < limit) return {};
  std::vector<double> errors =
      magnitude_sums(sum, accumulate, std::move(input), std::move(weights));
  for (double& error : errors) error = error < limit ? 0 : kInfinity;
  return errors;
}

// The specification keeps constant int8 weights to -127..127 so that a kernel may add two products
// in 16 bits. That overflows only if all four codes are -128; padding holds the zero point.
// For each channel, how many such pairs there can be; empty if there are none at all.
std::vector<int> overflowing_pairs(const WeightedSum& sum) {
  if (sum.input.type != DataType::INT8 || sum.weights.type != DataType::INT8 ||
      !sum.weights.is_constant)
    return {};
  const auto weights = sum.weights.data.as<int8_t>();
  if (!std::ranges::contains(weights, INT8_MIN)) return {};
  const bool may_be_padded = sum.weights.rank() == 4;
  if (!std::ranges::contains(sum.input.data.as<int8_t>(), INT8_MIN) &&
      !(may_be_padded && sum.input.zero_point() == INT8_MIN)) {
    return {};
  }
  const std::span<const int32_t> shape(sum.weights.shape);
  const auto axis = static_cast<size_t>(sum.channel_axis);
  const auto run = static_cast<size_t>(element_count(shape.subspan(axis + 1)));
  std::vector<int> counts(static_cast<size_t>(shape[axis]));
  for (size_t i = 0; i < weights.size(); ++i)
    counts[i / run % counts.size()] += weights[i] == INT8_MIN;
  for (int& count : counts) count /= 2;
  if (std::ranges::max(counts) == 0) return {};
  return counts;
}

// A pair that wraps is off by 2^16. Where that can happen in only a few rows of a matrix, as in a
// model with scrambled weights, the other rows are still worth judging.
void allow_overflowing_pairs(const WeightedSum& sum, std::span<const double> multipliers,
                             Allowance& allowance) {
  const std::vector<int> pairs = overflowing_pairs(sum);
  if (pairs.empty()) return;
  const bool spares_most_rows = sum.weights.rank() == 2 && sum.channel_axis == 0 &&
                                4 * std::ranges::count(pairs, 0) >= 3 * std::ssize(pairs);
  allowance.standing.extreme_if(
      !spares_most_rows, "two products of -128 and -128, which fast kernels need not handle");
  if (!spares_most_rows) return;
  const double shared = allowance.absolute.front();
  allowance.absolute.resize(pairs.size(), shared);
  for (size_t row = 0; row < pairs.size(); ++row) {
    allowance.absolute[row] +=
        0x1p16 * pairs[row] * multipliers[row % multipliers.size()] * (1 + kMultiplierError);
  }
}

// The sum has the errors of floats, on what the kernel multiplies, and those of each operand times
// the other. It is made in int32, of codes that are up to 255 steps from their zero point.
RealOutput evaluate_hybrid(const WeightedSum& sum, const Accumulate& accumulate) {
  const std::vector<double> input = real_values(sum.input);
  const std::vector<double> weights = real_weights(sum.weights);
  RealOutput result{biases_of(sum)};
  accumulate(input, weights, result.values);

  const int32_t block_size = sum.weights.quantization.block_size;
  const auto blocks = static_cast<size_t>(block_size == 0 ? 0 : sum.terms / block_size);
  const std::vector<double> input_errors = quantization_errors(input, sum.groups, blocks);
  std::vector<double> sizes = magnitudes(input);
  add_scaled(sizes.data(), 1, input_errors.data(), sizes.size());
  result.errors = float_errors(kFloat32, sum, accumulate, sizes, weights);
  accumulate(input_errors, magnitudes(weights), result.errors);
  if (sum.weights.type == DataType::INT4)
    accumulate(sizes, int4_errors(sum.weights), result.errors);

  if (sum.terms * 255 * 128 < 0x1p31) return result;
  std::vector<double> codes = magnitudes(weights);
  std::ranges::transform(codes, element_scales(sum.weights), codes.begin(), std::divides{});
  std::vector<double> largest(result.errors.size());
  accumulate(std::vector(input.size(), 255.0), codes, largest);
  for (size_t i = 0; i < largest.size(); ++i)
    result.errors[i] += largest[i] < 0x1p31 ? 0 : kInfinity;
  return result;
}

Status require_any_weights(OpCode op, const WeightedSum& sum) {
  const DataType type = sum.input.type;
  const Tensor& weights = sum.weights;
  if (has_narrow_weights(sum.input, weights)) {
    LITECHECK_REQUIRE(weight_forms(op).contains(sum.input, weights),
                      "{}{} weights of this form on a {} input", kNotJudged,
                      type_name(weights.type), type_name(type));
    return require_symmetric_weights(weights, sum.channel_axis);
  }
  LITECHECK_REQUIRE(weights.quantization.block_size == 0, "{}{} weights in blocks", kNotJudged,
                    type_name(weights.type));
  // FULLY_CONNECTED applies the zero point of weights that have one scale.
  const bool has_zero_point = weights.rank() == 2 && weights.type == DataType::INT8 &&
                              weights.quantization.scales.size() == 1 && weights.zero_point() != 0;
  LITECHECK_REQUIRE(!has_zero_point || type != DataType::INT16, "{}16x8 weights with a zero point",
                    kNotJudged);
  return has_zero_point && type == DataType::INT8
             ? require_activation(weights)
             : require_weights(weights, type, sum.channel_axis);
}

}  // namespace

Status require_weighted(OpCode op, const WeightedSum& sum, DataType output_type) {
  const DataType type = sum.input.type;
  LITECHECK_TRY(require_activation(sum.input, find_rule(op)->types - kNarrowWeights));
  LITECHECK_TRY(require_any_weights(op, sum));
  LITECHECK_TRY(require_activation(sum.output, {output_type}));
  LITECHECK_TRY(require_clamp(sum.activation));
  LITECHECK_REQUIRE(sum.weights.shape[static_cast<size_t>(sum.channel_axis)] > 0,
                    "{}this op on an empty tensor", kNotJudged);
  if (sum.bias == nullptr) return {};
  const bool is_wide = type == DataType::INT16 && sum.bias->type != DataType::INT32;
  const DataType integer = is_wide ? DataType::INT64 : DataType::INT32;
  return require_bias(*sum.bias, {holds_codes(type) ? integer : type},
                      sum.weights.shape[static_cast<size_t>(sum.channel_axis)]);
}

RealOutput evaluate_weighted(const WeightedSum& sum, const Accumulate& accumulate) {
  if (is_hybrid(sum.input, sum.weights)) return evaluate_hybrid(sum, accumulate);
  // In steps, where float64 sums of integers are exact. The scales are applied last.
  std::vector<double> input = scaled_values(sum.input, 1);
  std::vector<double> weights = scaled_values(unpacked(sum.weights), 1);
  RealOutput result{biases_of(sum)};
  accumulate(input, weights, result.values);
  if (is_float(sum.output.type)) {
    result.errors = float_errors(kFloat32, sum, accumulate, std::move(input), std::move(weights));
    return result;
  }
  result.errors = overflow_errors(sum, accumulate, std::move(input), std::move(weights));
  const std::vector<float>& scales = sum.weights.quantization.scales;
  const double input_scale = step_of(sum.input);
  for (size_t row = 0; row < result.values.size(); row += scales.size()) {
    for (size_t i = 0; i < scales.size(); ++i) result.values[row + i] *= input_scale * scales[i];
  }
  return result;
}

std::vector<double> weighted_errors(const Precision& precision, const WeightedSum& sum,
                                    const Accumulate& accumulate) {
  return float_errors(precision, sum, accumulate, real_values(sum.input),
                      real_weights(sum.weights));
}

Allowance allow_weighted(const WeightedSum& sum) {
  if (!sum.input.is_quantized()) {
    Allowance allowance{.activation = sum.activation};
    if (is_hybrid(sum.input, sum.weights))
      rate_hybrid(real_values(sum.input), sum.weights, allowance.standing);
    return allowance;
  }
  std::vector<double> multipliers;
  multipliers.reserve(sum.weights.quantization.scales.size());
  for (const float scale : sum.weights.quantization.scales)
    multipliers.push_back(step_of(sum.input) * scale / step_of(sum.output));
  Allowance allowance = requantized(multipliers);
  allowance.activation = sum.activation;
  Standing& standing = allowance.standing;
  const auto [smallest, largest] = std::ranges::minmax(multipliers);
  standing.edge_if(largest >= 1, "a multiplier of 1 or more");
  if (sum.input.type == DataType::INT16) {
    // The mantissa is cut to 15 bits and is at least 2^14, so it is off by up to 2^-15 of itself.
    allowance.relative += 0x1p-15;
    standing.extreme_if(largest * (1 + kMultiplierError) >= 128 || smallest < 0x1p-32,
                        "a 16x8 multiplier outside 2^-32..128");
  }
  allow_overflowing_pairs(sum, multipliers, allowance);
  return allowance;
}

std::vector<Requantization> weighted_steps(RoundingRule /*rule*/, const Node& node,
                                           std::span<const double> results) {
  const Tensor& input = node.input(find_rule(node.code())->operands.data_index());
  return steps_behind(results, input.scale(), node.input(1).quantization.scales,
                      node.output().scale());
}

LITECHECK_VECTORIZED void multiply_into(std::span<const double> left, std::span<const double> right,
                                        size_t depth, double* sums) {
  const size_t columns = right.size() / depth;
  for (size_t row = 0; row < left.size() / depth; ++row)
    add_combination(sums + row * columns, left.subspan(row * depth, depth), right.data(), columns,
                    columns);
}

std::vector<double> transposed(std::span<const double> matrix, size_t rows) {
  const size_t columns = matrix.size() / rows;
  std::vector<double> result(matrix.size());
  const std::mdspan from(matrix.data(), rows, columns);
  const std::mdspan to(result.data(), columns, rows);
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) to[column, row] = from[row, column];
  }
  return result;
}

}  // namespace litecheck::oracle
