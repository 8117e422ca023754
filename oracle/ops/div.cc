#include <cmath>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

Shape with_rank(const Shape& shape, size_t rank) {
  Shape padded(rank - shape.size(), 1);
  padded.insert(padded.end(), shape.begin(), shape.end());
  return padded;
}

// Repeats values along each axis of extent 1 until they fill `target`, innermost axis first.
std::vector<double> stretched(const Tensor& tensor, const Shape& target) {
  std::vector<double> values = real_values(tensor);
  const Shape shape = with_rank(tensor.shape, target.size());
  size_t block = 1;
  for (size_t axis = target.size(); axis-- > 0;) {
    const auto extent = static_cast<size_t>(target[axis]);
    if (shape[axis] != target[axis]) {
      std::vector<double> repeated(values.size() * extent);
      double* next = repeated.data();
      for (size_t start = 0; start < values.size(); start += block) {
        for (size_t copy = 0; copy < extent; ++copy)
          next = std::copy_n(&values[start], block, next);
      }
      values = std::move(repeated);
    }
    block *= extent;
  }
  return values;
}

Activation activation_of(const Node& node) {
  return options_or_defaults<schema::DivOptionsT>(node).activation;
}

Result<Signature> check_div(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 2}));
  LITECHECK_TRY(require_activation(node.input(0), kAllTypes));
  LITECHECK_TRY(require_activation(node.input(1), {node.input(0).type}));
  LITECHECK_TRY(require_activation(node.output(), {node.input(0).type}));
  LITECHECK_TRY(require_clamp(activation_of(node)));
  const size_t rank = std::max(node.input(0).shape.size(), node.input(1).shape.size());
  LITECHECK_REQUIRE(rank <= 6, "{}a rank above 6", kNotJudged);
  Shape shape = with_rank(node.input(0).shape, rank);
  const Shape other = with_rank(node.input(1).shape, rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    if (shape[axis] == 1) shape[axis] = other[axis];
    LITECHECK_REQUIRE(other[axis] == shape[axis] || other[axis] == 1,
                      "the operands' shapes do not broadcast");
  }
  return Signature{{shape}};
}

// A zero divisor gives infinity or NaN here, and INT32_MIN / -1 gives 2^31: both are extreme.
RealOutputs evaluate_div(const Node& node) {
  if (node.output().count() == 0) return only({});
  std::vector<double> quotients = stretched(node.input(0), node.output().shape);
  const std::vector<double> divisors = stretched(node.input(1), node.output().shape);
  for (size_t i = 0; i < quotients.size(); ++i) quotients[i] /= divisors[i];
  if (node.output().type == DataType::INT32) {
    // A quotient of int32s that is not whole is at least 2^-31 of itself from a whole number, so
    // float64 cannot round it onto one.
    for (double& quotient : quotients) quotient = std::trunc(quotient);
  }
  return only({std::move(quotients)});
}

Allowance allow_div(const Node& node) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  Allowance allowance{.activation = activation_of(node)};
  Standing& standing = allowance.standing;
  if (left.type == DataType::FLOAT32) {
    allowance.absolute = {kFloatFlush};
    allowance.relative = kFloatUlp;  // IEEE division rounds once.
    standing.extreme_if(has_denormal(left) || has_denormal(right),
                        "a denormal operand, which may be flushed");
  } else if (left.type == DataType::INT32) {
    standing.extreme_if(!left.quantization.scales.empty() || !right.quantization.scales.empty() ||
                            !node.output().quantization.scales.empty(),
                        "int32 with quantization");
  } else {
    // The quotient is kept to about 30 bits until the last shift, so the reciprocal's error and a
    // double rounding come to a few times 2^-30 of y. Forming the multiplier takes only 2 of the 4
    // ulps, and the rest covers them.
    allowance.absolute = {kHalfStep};
    allowance.relative = kMultiplierError;
    standing.extreme_if(step_of(left) / step_of(right) / step_of(node.output()) >= 0x1p30,
                        "a multiplier of 2^30 or more");
  }
  return allowance;
}

}  // namespace

Rule div_rule() { return {OpCode::DIV, check_div, evaluate_div, allow_div}; }

}  // namespace litecheck::oracle
