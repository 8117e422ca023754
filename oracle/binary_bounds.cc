#include "oracle/binary_bounds.h"

#include <cmath>

#include "oracle/bounds.h"
#include "oracle/coordinates.h"
#include "oracle/values.h"

namespace litecheck::oracle::binary_ops {
namespace {

using enum DataType;

// Each operand lands within 0.75 of a grid step, and the one with the larger scale exactly.
constexpr double kOffGrid = 0.75;

double sum_grid(const Node& node) { return std::ldexp(2 * larger_step(node), -sum_shift(node)); }

double square_grid(const Node& node) {
  return std::ldexp(2 * larger_step(node), node.output().type == INT16 ? 0 : -7);
}

double error_of_square(double difference, double error) {
  return (2 * std::abs(difference) + error) * error;
}

double product_multiplier(const Node& node) {
  return step_of(node.input(0)) * step_of(node.input(1)) / step_of(node.output());
}

// A library's pow is within 2 ulps. LiteRT squares repeatedly where the exponent is whole, and the
// error of each product is raised to a power too, which makes one rounding for each factor.
double power_roundings(double exponent) { return 4 + std::abs(exponent); }

}  // namespace

Values stretched_operand(const Node& node, size_t input, double step) {
  const Tensor& tensor = node.input(input);
  if (node.output().count() == 0) return {};
  return stretched(scaled_values(tensor, step), tensor.shape, node.output().shape);
}
Values real_operand(const Node& node, size_t input) {
  return stretched_operand(node, input, step_of(node.input(input)));
}

bool narrows(const Node& node) {
  return node.input(0).type == INT16 && (node.output().type == INT8 || node.output().type == UINT8);
}

double larger_step(const Node& node) {
  return std::max(step_of(node.input(0)), step_of(node.input(1)));
}
int sum_shift(const Node& node) { return node.output().type == INT16 ? 15 : 20; }

Values sum_errors(const Node& node, const Values& left, const Values& right) {
  const double off_grid = kOffGrid * sum_grid(node);
  // XNNPACK's 8-bit sums have multipliers of 20 bits, counted from the larger one.
  const double per_code = node.output().type == INT16 ? 0 : larger_step(node) * 0x1p-21;
  // An operand's multiplier may be rounded to float32. A sum in float32 rounds its product too, and
  // that shows where the terms cancel.
  const double left_share = per_code / step_of(node.input(0)) + 2 * kFloatUlp;
  const double right_share = per_code / step_of(node.input(1)) + 2 * kFloatUlp;
  Values errors(left.size());
  for (size_t i = 0; i < errors.size(); ++i)
    errors[i] = off_grid + std::abs(left[i]) * left_share + std::abs(right[i]) * right_share;
  return errors;
}

Values square_errors(const Node& node, const Values& left, const Values& right) {
  // int16 has no left shift to halve into, so the operand with the larger scale rounds too.
  const double off_grid = square_grid(node) * (kOffGrid + (node.output().type == INT16 ? 0.5 : 0));
  Values errors(left.size());
  for (size_t i = 0; i < errors.size(); ++i) {
    errors[i] = error_of_square(left[i] - right[i],
                                off_grid + kFloatUlp * (std::abs(left[i]) + std::abs(right[i])));
  }
  return errors;
}

Allowance allow_sum(const Node& node) {
  const double multiplier = sum_grid(node) / step_of(node.output());
  Allowance allowance = requantized(std::array{multiplier});
  allowance.standing.extreme_if(multiplier * (1 + kMultiplierError) >= 1,
                                "an output scale finer than the grid of the sum");
  return allowance;
}

Allowance allow_product(const Node& node) {
  // On its way to 8 bits the product is rounded to Q15, which is 2^-8 of a step.
  if (narrows(node)) return {{kHalfStep + 0x1p-9}};
  Allowance allowance = requantized(std::array{product_multiplier(node)});
  allowance.always_saturates = node.output().type == INT16;
  return allowance;
}

// The quotient is kept to about 30 bits until the last shift, so the reciprocal's error and a
// double rounding come to a few times 2^-30 of y. Forming the multiplier takes at most 2 of the 4
// ulps, and the rest covers them.
Allowance allow_quotient(const Node& node) {
  Allowance allowance = requantized(
      std::array{step_of(node.input(0)) / step_of(node.input(1)) / step_of(node.output())});
  allowance.absolute = {kHalfStep};
  return allowance;
}

Allowance allow_prelu(const Node& node) {
  return requantized_by_either(step_of(node.input(0)) / step_of(node.output()),
                               product_multiplier(node));
}

Allowance allow_square(const Node& node) {
  return requantized(std::array{square_grid(node) * square_grid(node) / step_of(node.output())});
}

double half_sum_error(double left, double right) {
  return half_conversion_error(left) + half_conversion_error(right);
}

double half_quotient_error(double left, double right) {
  const double right_error = half_conversion_error(right);
  return (half_conversion_error(left) + std::abs(left / right) * right_error) /
         (std::abs(right) - right_error);
}

// The difference is stored too, before it is squared.
double half_square_error(double left, double right) {
  const double operands = half_sum_error(left, right);
  return error_of_square(
      left - right, operands + kFloat16.flush + kFloat16.ulp * (std::abs(left - right) + operands));
}

double half_floor_quotient_error(double left, double right) {
  const double quotient = left / right;
  const double doubt =
      half_quotient_error(left, right) + 2 * kFloat16.ulp * std::abs(quotient) + kFloat16.flush;
  return std::floor(quotient + doubt) - std::floor(quotient - doubt);
}

// The least change to an operand can move a remainder by the whole divisor.
double half_remainder_error(double left, double right) {
  const auto is_kept = [](double value) {
    return flushed(round_to_half(value), kFloat16.flush) == value;
  };
  if (std::abs(right) < kFloat16.flush) return kInfinity;  // Flushed, it leaves no remainder.
  return is_kept(left) && is_kept(right) ? 0 : std::abs(right);
}

double power_error(double base, double exponent) {
  const double power = std::abs(std::pow(base, exponent));
  if (power == 0 || !std::isfinite(power) || !std::isfinite(exponent)) return 0;
  return power * std::min(power_roundings(exponent) * kFloatUlp, 1.0);
}

// As exp(exponent * log(base)), with both operands converted, and perhaps flushed.
double half_power_error(double base, double exponent) {
  const double power = std::pow(base, exponent);
  if (!std::isfinite(power) || !std::isfinite(base) || !std::isfinite(exponent)) return 0;
  const double moved = std::pow(flushed(base, kFloat16.flush), flushed(exponent, kFloat16.flush));
  const double logarithm = power == 0 ? 0 : std::abs(std::log(std::abs(power)));
  const double roundings = 2 * power_roundings(exponent) + 4 * logarithm;
  return std::abs(moved - power) + std::abs(power) * std::expm1(roundings * kFloat16.ulp);
}

}  // namespace litecheck::oracle::binary_ops
