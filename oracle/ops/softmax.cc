#include <algorithm>
#include <cfloat>
#include <cmath>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle::softmax_ops {
namespace {

using enum DataType;

// In ulps, for exp and the division. It is empirical.
constexpr double kFunctionUlps = 16;

double beta_of(const Node& node) {
  return node.options_or_defaults<schema::SoftmaxOptionsT>().beta;
}

// From int8 to int16 the scale may miss 2^-16 by 0.1%, and old converters write 1/65535. A kernel
// may use either scale. This is the share by which they differ.
double scale_miss(const Tensor& output) { return std::abs(0x1p16 * output.scale() - 1); }

Result<Inferred> check_softmax(const Node& node) {
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  const bool widens = input.type == INT8 && output.type == INT16;
  LITECHECK_REQUIRE(output.type == input.type || widens, "{}this op from {} to {}", kNotJudged,
                    type_name(input.type), type_name(output.type));
  LITECHECK_TRY(require_activation(input));
  if (!widens) LITECHECK_TRY(require_activation(output));
  LITECHECK_REQUIRE(input.rank() > 0, "the input has no axis");
  LITECHECK_REQUIRE(beta_of(node) > 0 && beta_of(node) <= FLT_MAX, "{}a beta that is not positive",
                    kNotJudged);
  Tensor fixed = output;
  if (widens && output.is_quantized() && scale_miss(output) <= 0.001)
    fixed.quantization.scales[0] = 0x1p-16F;
  LITECHECK_TRY(require_fixed_output(fixed, input.type == INT16 ? -1 : 0));
  return Inferred{{input.shape}};
}

// One row. Its largest input has the weight 1, and each result is its weight over the total.
struct Row {
  std::span<const double> inputs;
  std::span<const double> exponents;
  std::span<const double> weights;
  double total;

  [[nodiscard]] double length() const { return static_cast<double>(weights.size()); }
};

// `bound(row, errors)` gives a row's errors.
template <typename Bound>
RealOutput softmax(const Node& node, Bound bound) {
  const std::vector<double> inputs = real_values(node.input(0));
  RealOutput result{std::vector<double>(inputs.size()), std::vector<double>(inputs.size())};
  const auto length = static_cast<size_t>(node.input(0).shape.back());
  const double beta = beta_of(node);
  std::vector<double> exponents(std::min(length, inputs.size()));
  for (size_t start = 0; start < inputs.size(); start += length) {
    const auto row = std::span(inputs).subspan(start, length);
    const auto weights = std::span(result.values).subspan(start, length);
    const double largest = std::ranges::fold_left(row, -kInfinity, larger);
    double total = 0;
    for (size_t i = 0; i < length; ++i) {
      exponents[i] = (row[i] - largest) * beta;
      total += weights[i] = std::exp(exponents[i]);
    }
    bound(Row{row, exponents, weights, total}, std::span(result.errors).subspan(start, length));
    for (double& weight : weights) weight /= total;
  }
  return result;
}

// The exponent is rounded twice, and its absolute error is the weight's relative one. The sum adds
// an ulp for each term.
void float_errors(const Row& row, std::span<double> errors) {
  const double unit = kFloatUlp / row.total;
  for (size_t i = 0; i < errors.size(); ++i) {
    errors[i] = (2 * std::min(-row.exponents[i], 200.0) + row.length() + kFunctionUlps) * unit *
                row.weights[i];
  }
}

// Kernels in fixed point add the weights with 19 bits after the point.
double fixed_point_share(const Row& row) { return (row.length() + kFunctionUlps) * 0x1p-20; }

// The worse of fixed point and a table. LiteRT's table for AArch64 holds each weight as a multiple
// of 1/65535, so it is off by e = half of that, or by all of it if it is smaller, and by a float32
// exp. A result y is then off by (e + y sum(e)) / (total - sum(e)). Its multiplier is one step over
// 65535 total, and is applied with double rounding.
void eight_bit_errors(const Row& row, std::span<double> errors) {
  constexpr double kTableUnit = 1.0 / 65535;
  constexpr double kStep = 0x1p-8;
  double lost = 0;
  for (size_t i = 0; i < errors.size(); ++i) {
    lost += errors[i] =
        row.exponents[i] == 0 ? 0 : std::min(kTableUnit / 2 + 2 * kFloatUlp, row.weights[i]);
  }
  const double rounding = kStep * double_rounding_error(kTableUnit / (kStep * row.total));
  const double per_weight = 1 / (row.total - lost);
  const double per_total = 1 / row.total;
  for (size_t i = 0; i < errors.size(); ++i) {
    const double y = row.weights[i] * per_total;
    const double table = (errors[i] + y * lost) * per_weight + kMultiplierError * y + rounding;
    errors[i] = std::max(table, y * fixed_point_share(row));
  }
}

// From int8 to int16. Fixed point takes a weight as 0 from an exponent of -15.5, at the earliest.
void widened_errors(const Row& row, std::span<double> errors) {
  for (size_t i = 0; i < errors.size(); ++i)
    errors[i] =
        row.weights[i] / row.total * (row.exponents[i] <= -15.5 ? 1 : fixed_point_share(row));
}

// Empirical: the kernels interpolate in two tables of 513 entries.
void int16_errors(const Row& row, std::span<double> errors) {
  const double share = (row.length() * 0x1p-14 + 0x1p-12) / row.total;
  for (size_t i = 0; i < errors.size(); ++i) errors[i] = share * row.weights[i];
}

RealOutputs evaluate_softmax(const Node& node) {
  const DataType type = node.input(0).type;
  if (is_float(type)) return only(softmax(node, float_errors));
  if (type == INT16) return only(softmax(node, int16_errors));
  return only(softmax(node, node.output().type == INT16 ? widened_errors : eight_bit_errors));
}

Allowance allow_softmax(const Node& node, size_t /*output*/) {
  const Tensor& input = node.input(0);
  const double quantized = input.type == INT16 ? 4 : kHalfStep;
  return {.absolute = {input.is_quantized() ? quantized : kFloatFlush * input.shape.back()},
          .relative = input.type == node.output().type ? 0 : scale_miss(node.output()),
          .range = {0, 1}};
}

// An exponent is off by its input's conversion, and by three roundings of its own; the largest
// input's conversion cancels. A result is largest when its weight is raised by that and the total
// lowered, and it can fall by no more than it can rise.
std::vector<double> half_errors(const Node& node) {
  const double beta = beta_of(node);
  const auto bound = [beta](const Row& row, std::span<double> errors) {
    double least_total = 0;
    for (size_t i = 0; i < errors.size(); ++i) {
      if (std::isinf(row.exponents[i])) continue;
      const double doubt = beta * (half_conversion_error(row.inputs[i]) + kFloat16.flush) -
                           3.01 * kFloat16.ulp * row.exponents[i] + kFloat16.flush;
      errors[i] = std::exp(row.exponents[i] + doubt);
      least_total += std::exp(row.exponents[i] - doubt);
    }
    const double roundings = (row.length() + kFunctionUlps) * kFloat16.ulp;
    // A row so long that its total may stop growing does not fit the format.
    const double raised = roundings < 0.5 ? 1 / (least_total * (1 - roundings)) : kInfinity;
    // Weights that are flushed are missing from the total.
    const double flushed = 1 + row.length() * kFloat16.flush;
    for (size_t i = 0; i < errors.size(); ++i)
      errors[i] = errors[i] * raised * flushed - row.weights[i] / row.total;
  };
  return softmax(node, bound).errors;
}

}  // namespace

std::vector<Rule> rows() {
  return {
      {OpCode::SOFTMAX, kOneInput, kFloatAndQuantized, check_softmax, evaluate_softmax,
       allow_softmax, kTakesAnyFloat, half_errors},
  };
}

}  // namespace litecheck::oracle::softmax_ops
