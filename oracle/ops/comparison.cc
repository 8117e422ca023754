#include <cmath>
#include <functional>

#include "oracle/bounds.h"
#include "oracle/coordinates.h"
#include "oracle/integers.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// The ops that give a bool for each pair of elements of two broadcast operands.
namespace litecheck::oracle::comparison_ops {
namespace {

using enum DataType;
using Values = std::vector<double>;
using Relation = bool (*)(double left, double right);

Result<Inferred> check_comparison(const Node& node) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  LITECHECK_TRY(require_activation(left));
  LITECHECK_TRY(require_activation(right, {left.type}));
  LITECHECK_TRY(require_activation(node.output(), {BOOL}));
  LITECHECK_REQUIRE(std::max(left.rank(), right.rank()) <= 6, "{}a rank above 6", kNotJudged);
  const Result<Shape> shape = require_broadcast(left.shape, right.shape);
  LITECHECK_TRY(shape);
  return Inferred{{*shape}};
}

// How near two quantized values must be for a correct kernel to see them as equal, or reversed.
//
// Both runtimes round each real value to a grid of 2^-8, which moves it by up to half a unit and
// the error of double rounding. Two values meet if both moves together span their gap, and change
// places if the moves span a whole unit more. A kernel that dequantizes rounds each to float32,
// which can make them meet and no more.
//
// The grid is fixed, so for small scales it is coarser than the data. That is a fault, not an
// arithmetic: values that lie a whole step of both operands apart must be told apart. And with one
// scale there is no margin, since equal values round alike and unequal ones are a step apart.
class Margins {
 public:
  Margins(double left_step, double right_step)
      : limit_(left_step == right_step ? 0 : std::max(left_step, right_step)),
        reversal_(kGrid * (double_rounding_error(left_step) + double_rounding_error(right_step))) {}

  [[nodiscard]] bool may_tie(double left, double right) const {
    const double in_float32 = kFloatUlp * (std::abs(left) + std::abs(right));
    return is_within(left - right, std::max(2 * kHalfStep * kGrid + reversal_, in_float32));
  }
  [[nodiscard]] bool may_reverse(double left, double right) const {
    return reversal_ > 0 && is_within(left - right, reversal_);
  }

 private:
  static constexpr double kGrid = 0x1p-8;

  [[nodiscard]] bool is_within(double gap, double margin) const {
    return std::abs(gap) <= margin && std::abs(gap) < limit_;
  }

  double limit_;
  double reversal_;
};

// Their difference orders them as they are, also after it is rounded to a double.
RealOutput compare_int64(const Node& node, Relation holds) {
  const std::vector<Int128> left = whole_values(node.input(0), node.output().shape);
  const std::vector<Int128> right = whole_values(node.input(1), node.output().shape);
  RealOutput result{Values(left.size())};
  for (size_t i = 0; i < left.size(); ++i)
    result.values[i] = holds(static_cast<double>(left[i] - right[i]), 0);
  return result;
}

// A result has an error of 1 where it may go either way.
RealOutput compare_reals(const Node& node, Relation holds) {
  const size_t count = node.output().count();
  if (count == 0) return {};
  const Tensor& first = node.input(0);
  const Tensor& second = node.input(1);
  const Values left = stretched(real_values(first), first.shape, node.output().shape);
  const Values right = stretched(real_values(second), second.shape, node.output().shape);
  const Margins margins(step_of(first), step_of(second));
  const std::array when_apart{holds(0, 1), holds(1, 0)};
  const bool when_equal = holds(0, 0);
  RealOutput result{Values(count), Values(count)};
  for (size_t i = 0; i < count; ++i) {
    const bool truth = holds(left[i], right[i]);
    result.values[i] = truth;
    result.errors[i] =
        first.type == FLOAT32
            ? holds(flushed(left[i], kFloatFlush), flushed(right[i], kFloatFlush)) != truth
            : (margins.may_tie(left[i], right[i]) && when_equal != truth) ||
                  (margins.may_reverse(left[i], right[i]) &&
                   std::ranges::contains(when_apart, !truth));
  }
  return result;
}

template <typename Holds>
RealOutputs evaluate_comparison(const Node& node) {
  const Relation holds = [](double left, double right) { return Holds{}(left, right); };
  return only(node.input(0).type == INT64 ? compare_int64(node, holds)
                                          : compare_reals(node, holds));
}

Allowance allow_comparison(const Node& node, size_t /*output*/) {
  Allowance allowance;
  allowance.standing.edge_if(node.input(0).type == INT16,
                             "an int16 comparison, which converters leave in float");
  allowance.standing.edge_if(node.output().rank() > 4 && node.input(0).shape != node.input(1).shape,
                             "a comparison that broadcasts over more than four axes");
  return allowance;
}

template <typename Holds>
Rule comparison(OpCode code, TypeSet types) {
  return {code,
          kTwoInputs,
          types,
          check_comparison,
          evaluate_comparison<Holds>,
          allow_comparison,
          kTakesAnyFloat};
}

}  // namespace

std::vector<Rule> rows() {
  constexpr TypeSet kOrdered = kNumericTypes - TypeSet{BOOL};
  return {
      comparison<std::equal_to<>>(OpCode::EQUAL, kNumericTypes),
      comparison<std::not_equal_to<>>(OpCode::NOT_EQUAL, kNumericTypes),
      comparison<std::greater<>>(OpCode::GREATER, kOrdered),
      comparison<std::greater_equal<>>(OpCode::GREATER_EQUAL, kOrdered),
      comparison<std::less<>>(OpCode::LESS, kOrdered),
      comparison<std::less_equal<>>(OpCode::LESS_EQUAL, kOrdered),
      comparison<std::logical_and<>>(OpCode::LOGICAL_AND, {BOOL}),
      comparison<std::logical_or<>>(OpCode::LOGICAL_OR, {BOOL}),
  };
}

}  // namespace litecheck::oracle::comparison_ops
