#include <cfloat>
#include <cmath>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// LEAKY_RELU, HARD_SWISH, LOGISTIC, TANH and SOFTMAX. Runtimes approximate the last four with
// tables, polynomials or fixed point, each in its own way, so those budgets are empirical.
namespace litecheck::oracle {
namespace {

using enum DataType;

double alpha_of(const Node& node) {
  return node.options_or_defaults<schema::LeakyReluOptionsT>().alpha;
}
double beta_of(const Node& node) {
  return node.options_or_defaults<schema::SoftmaxOptionsT>().beta;
}

Result<Signature> check_curve(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 1}));
  const Tensor& input = node.input(0);
  const Tensor& output = node.output();
  const OpCode code = node.code();
  LITECHECK_TRY(code == OpCode::HARD_SWISH ? require_activation(input, {FLOAT32, UINT8, INT8})
                                           : require_activation(input, kFloatAndQuantized));
  LITECHECK_REQUIRE(code != OpCode::SOFTMAX || output.type == input.type,
                    "{}a softmax that changes type", kNotJudged);
  LITECHECK_TRY(require_activation(output, {input.type}));
  if (code == OpCode::LEAKY_RELU)
    LITECHECK_REQUIRE(std::abs(alpha_of(node)) <= FLT_MAX, "alpha is not a finite number");
  if (code == OpCode::SOFTMAX) {
    LITECHECK_REQUIRE(input.rank() > 0, "the input has no axis");
    LITECHECK_REQUIRE(beta_of(node) > 0 && beta_of(node) <= FLT_MAX,
                      "{}a beta that is not positive", kNotJudged);
  }
  if (is_quantized(output.type) && code != OpCode::LEAKY_RELU && code != OpCode::HARD_SWISH) {
    const double lowest = code == OpCode::TANH || output.type == INT16 ? -1 : 0;
    const auto [min, max] = code_range(output.type);
    const auto real_at = [&](double stored) {
      return (stored - origin_of(output)) * step_of(output);
    };
    LITECHECK_REQUIRE(real_at(min) == lowest && real_at(max + 1) == 1,
                      "{}an output quantization other than the fixed one", kNotJudged);
  }
  return Signature{{input.shape}};
}

RealOutput softmax(const Node& node) {
  RealOutput result{real_values(node.input(0))};
  const auto length = static_cast<size_t>(node.input(0).shape.back());
  const bool is_float = node.output().type == FLOAT32;
  const double beta = beta_of(node);
  if (is_float) result.errors.resize(result.values.size());
  for (size_t start = 0; start < result.values.size(); start += length) {
    const std::span<double> row = std::span(result.values).subspan(start, length);
    const double largest = std::ranges::max(row);
    double total = 0;
    for (size_t i = 0; i < length; ++i) {
      const double exponent = (row[i] - largest) * beta;
      // The exponent is rounded twice, and its absolute error is the weight's relative one. The sum
      // adds an ulp for each term, and 16 more are the budget for exp and the division.
      if (is_float)
        result.errors[start + i] =
            (2 * std::min(-exponent, 200.0) + static_cast<double>(length) + 16) * kFloatUlp;
      total += row[i] = std::exp(exponent);
    }
    for (double& value : row) value /= total;
  }
  for (size_t i = 0; i < result.errors.size(); ++i) result.errors[i] *= result.values[i];
  return result;
}

RealOutputs evaluate_curve(const Node& node) {
  const OpCode code = node.code();
  if (code == OpCode::SOFTMAX) return only(softmax(node));
  RealOutput result{real_values(node.input(0))};
  if (code == OpCode::HARD_SWISH) {
    // In float, x / 6 + 1/2 cancels near -3, which leaves a few ulps of x. Quantized kernels work
    // in 16-bit fixed point on a scale 128 times finer than the input's.
    const bool is_float = node.output().type == FLOAT32;
    result.errors = magnitudes(result.values);
    for (double& error : result.errors)
      error = is_float ? 4 * kFloatUlp * error : step_of(node.input(0)) / 32 + error * 0x1p-13;
  }
  const double alpha = alpha_of(node);
  for (double& x : result.values) {
    switch (code) {
      case OpCode::LEAKY_RELU:
        x = x < 0 ? alpha * x : x;
        break;
      case OpCode::HARD_SWISH:
        x *= std::clamp(x / 6 + 0.5, 0.0, 1.0);
        break;
      case OpCode::LOGISTIC:
        x = 0.5 + std::tanh(x / 2) / 2;
        break;
      default:
        x = std::tanh(x);
    }
  }
  return only(std::move(result));
}

Allowance allow_curve(const Node& node) {
  const DataType type = node.output().type;
  const bool is_float = type == FLOAT32;
  switch (node.code()) {
    case OpCode::LEAKY_RELU: {
      const double ratio = step_of(node.input(0)) / step_of(node.output());
      Allowance allowance =
          is_float ? Allowance{{kFloatFlush * (1 + std::abs(alpha_of(node)))}, kFloatUlp}
                   : requantized_by_either(ratio, ratio * std::abs(alpha_of(node)));
      allowance.standing.edge_if(alpha_of(node) < 0 || alpha_of(node) > 1, "an alpha outside 0..1");
      return allowance;
    }
    case OpCode::HARD_SWISH: {
      Allowance allowance{{is_float ? kFloatFlush : kHalfStep}};
      allowance.standing.extreme_if(step_of(node.input(0)) >= 127 * step_of(node.output()),
                                    "an output scale finer than the kernels' own");
      return allowance;
    }
    case OpCode::SOFTMAX: {
      const double length = node.input(0).shape.back();
      if (is_float) return {{kFloatFlush * length}};
      if (type == INT16) return {{4}, length * 0x1p-14 + 0x1p-12};
      return {{kHalfStep}, (length + 16) * 0x1p-20};
    }
    default:
      if (is_float) return {{0x1p-21}};
      if (type == INT16) return {{node.code() == OpCode::TANH ? 16.0 : 8.0}};
      return {{kHalfStep + 0x1p-10}};
  }
}

}  // namespace

Rule curve_rule(OpCode code) { return {code, check_curve, evaluate_curve, allow_curve}; }

}  // namespace litecheck::oracle
