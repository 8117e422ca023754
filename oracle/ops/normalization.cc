#include <algorithm>
#include <cmath>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// LOG_SOFTMAX and L2_NORMALIZATION, which shift or scale each row along the last axis as a whole.
namespace litecheck::oracle::normalization_ops {
namespace {

using Row = std::span<double>;
// Turns a row of real inputs into its results, and gives their errors.
using Normalize = void (*)(const Precision& precision, const Tensor& input, Row values, Row errors);

Result<Inferred> check_rows(const Node& node) {
  Result<Inferred> inferred = check_elementwise(node);
  LITECHECK_REQUIRE(!inferred || node.input(0).rank() > 0, "the input has no axis");
  return inferred;
}

RealOutput by_rows(const Precision& precision, const Node& node, Normalize normalize) {
  const Tensor& input = node.input(0);
  RealOutput result{real_values(input), std::vector<double>(input.count())};
  const auto length = static_cast<size_t>(input.shape.back());
  for (size_t start = 0; start < input.count(); start += length) {
    normalize(precision, input, Row(result.values).subspan(start, length),
              Row(result.errors).subspan(start, length));
  }
  return result;
}

Result<Inferred> check_log_softmax(const Node& node) {
  Result<Inferred> inferred = check_rows(node);
  const Tensor& output = node.output();
  LITECHECK_REQUIRE(
      !inferred || !output.is_quantized() ||
          (output.scale() == 1.0F / 16 && output.zero_point() == code_range(output.type).max),
      "{}an output quantization other than the fixed one", kNotJudged);
  return inferred;
}

// A result is x - largest - log(total), so the total's relative error is its absolute one.
//
// In floats each of n terms adds a rounding, and less than another for its exponent's; 16 more are
// for exp, as in SOFTMAX. The logarithm and both differences round, on sizes within |y|. Converting
// x and the largest input moves y by their errors.
//
// Fixed point adds the weights with 19 bits after the point, and its logarithm is good to 2^-14,
// which is empirical. It gives the lowest code from an exponent of -15.5, at the earliest. Kernels
// in float32 scale the codes before they subtract them, with four roundings.
void log_softmax(const Precision& precision, const Tensor& input, Row values, Row errors) {
  const double largest = std::ranges::fold_left(values, -kInfinity, larger);
  const auto length = static_cast<double>(values.size());
  double total = 0;
  for (const double x : values) total += std::exp(x - largest);
  const double log_total = std::log(total);
  const double of_total = (2 * length + 16) * precision.ulp + length * precision.flush;
  for (size_t i = 0; i < values.size(); ++i) {
    const double x = values[i];
    const double y = values[i] = x - largest - log_total;
    if (input.is_quantized()) {
      errors[i] = (length + 16) * 0x1p-20 + 0x1p-14 + 4 * kFloatUlp * 255 * step_of(input) +
                  (x - largest <= -15.5 ? 0.5 : 0);
    } else if (of_total < 0.5) {
      errors[i] =
          -std::log1p(-of_total) + 4 * precision.ulp * std::abs(y) +
          precision.conversions * precision.ulp * (std::abs(x) + 2 * std::abs(largest) + length);
    } else {
      errors[i] = kInfinity;  // The total may stop growing.
    }
  }
}

Allowance allow_log_softmax(const Node& node, size_t /*output*/) {
  return {.absolute = {node.output().is_quantized() ? kHalfStep : 0}, .range = {-kInfinity, 0}};
}

Result<Inferred> check_l2_normalization(const Node& node) {
  Result<Inferred> inferred = check_rows(node);
  LITECHECK_TRY(inferred);
  LITECHECK_TRY(require_fixed_output(node.output(), -1));
  LITECHECK_REQUIRE(node.options_or_defaults<schema::L2NormOptionsT>().fused_activation_function ==
                        Activation::NONE,
                    "{}a fused activation on this op", kNotJudged);
  return inferred;
}

// Five Newton steps leave 2^-19 of the inverse norm. Its mantissa is not normalized, and lies above
// 1/12, so double rounding adds at most 6 times the multiplier. A row of zeros gives zeros.
void normalize_codes(double norm_in_steps, double step, Row values, Row errors) {
  if (norm_in_steps == 0) return;
  const double rounding = norm_in_steps * norm_in_steps >= 0x1p31
                              ? kInfinity
                              : std::min(0.25, 6 * 128 / norm_in_steps) / 128;
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] /= norm_in_steps * step;
    errors[i] = rounding + 0x1p-19 * std::abs(values[i]);
  }
}

// In floats the norm is at least 1e-6. It lies between the roots of the sum's limits, and an
// inverse root and a product take 8 roundings more.
void l2_normalize(const Precision& precision, const Tensor& input, Row values, Row errors) {
  double squares = 0;
  for (const double x : values) squares += x * x;
  if (input.is_quantized())
    return normalize_codes(std::sqrt(squares) / step_of(input), step_of(input), values, errors);
  const auto norm_of = [](double sum) { return larger(std::sqrt(larger(sum, 0)), 1e-6F); };
  const double doubt = float_sum_error(precision, squares, static_cast<double>(values.size()));
  const double norm = norm_of(squares);
  const double least = norm_of(squares - doubt);
  const double spread = std::max(norm / least - 1, 1 - norm / norm_of(squares + doubt));
  const double share = std::isinf(doubt)
                           ? kInfinity
                           : spread + (8 + precision.conversions) * precision.ulp * (1 + spread);
  for (size_t i = 0; i < values.size(); ++i) {
    const double flushed = std::abs(values[i]) < precision.flush ? 1 : 0;
    values[i] /= norm;
    errors[i] = (share + flushed) * std::abs(values[i]);
  }
}

Allowance allow_l2_normalization(const Node& node, size_t /*output*/) {
  return {{node.output().is_quantized() ? kHalfStep : kFloatFlush}};
}

template <Normalize kNormalize>
Rule row(OpCode code, Rule::Check check, decltype(Rule::allow) allow, Traits traits) {
  return {code,
          kOneInput,
          kFloatAndQuantized - TypeSet{DataType::INT16},
          check,
          [](const Node& node) { return only(by_rows(kFloat32, node, kNormalize)); },
          allow,
          traits,
          [](const Node& node) { return by_rows(kFloat16, node, kNormalize).errors; }};
}

}  // namespace

std::vector<Rule> rows() {
  return {
      row<log_softmax>(OpCode::LOG_SOFTMAX, check_log_softmax, allow_log_softmax, kTakesAnyFloat),
      row<l2_normalize>(OpCode::L2_NORMALIZATION, check_l2_normalization, allow_l2_normalization,
                        {.takes_nan = true}),
  };
}

}  // namespace litecheck::oracle::normalization_ops
