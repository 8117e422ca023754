#include <cmath>
#include <functional>
#include <numeric>

#include "oracle/bounds.h"
#include "oracle/coordinates.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// The ops that compare two broadcast operands element by element, and give bools.
namespace litecheck::oracle::comparison_ops {
namespace {

using enum DataType;
using Values = std::vector<double>;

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

double flushed(double value) { return std::abs(value) < kFloatFlush ? 0 : value; }

// For each element of the output, the operand's own value: real for any type but int64, whose
// place in the operand stands in for it.
Values broadcast_operand(const Tensor& operand, const Shape& output) {
  if (operand.type != INT64) return stretched(real_values(operand), operand.shape, output);
  Values places(operand.count());
  std::iota(places.begin(), places.end(), 0.0);
  return stretched(std::move(places), operand.shape, output);
}

// A result has an error of 1 where it may go either way.
template <typename Relation>
RealOutputs evaluate_comparison(const Node& node) {
  const size_t count = node.output().count();
  if (count == 0) return only({});
  constexpr Relation kHolds;
  const Tensor& first = node.input(0);
  const Tensor& second = node.input(1);
  const Values left = broadcast_operand(first, node.output().shape);
  const Values right = broadcast_operand(second, node.output().shape);
  const Margins margins(step_of(first), step_of(second));
  RealOutput result{Values(count), Values(count)};
  for (size_t i = 0; i < count; ++i) {
    if (first.type == INT64) {
      result.values[i] = kHolds(first.data.as<int64_t>()[static_cast<size_t>(left[i])],
                                second.data.as<int64_t>()[static_cast<size_t>(right[i])]);
      continue;
    }
    const bool truth = kHolds(left[i], right[i]);
    result.values[i] = truth;
    result.errors[i] = first.type == FLOAT32
                           ? kHolds(flushed(left[i]), flushed(right[i])) != truth
                           : (margins.may_tie(left[i], right[i]) && kHolds(0, 0) != truth) ||
                                 (margins.may_reverse(left[i], right[i]) &&
                                  (kHolds(0, 1) != kHolds(1, 0) || kHolds(0, 1) != truth));
  }
  return only(std::move(result));
}

Allowance allow_comparison(const Node& node, size_t /*output*/) {
  Allowance allowance;
  allowance.standing.edge_if(node.input(0).type == INT16,
                             "an int16 comparison, which converters leave in float");
  allowance.standing.edge_if(node.output().rank() > 4 && node.input(0).shape != node.input(1).shape,
                             "a comparison that broadcasts over more than four axes");
  return allowance;
}

template <typename Relation>
Rule comparison(OpCode code, TypeSet types) {
  return {code,
          kTwoInputs,
          types,
          check_comparison,
          evaluate_comparison<Relation>,
          allow_comparison,
          kTakesAnyFloat};
}

}  // namespace

std::vector<Rule> rows() {
  constexpr TypeSet kOrdered = kNumericTypes - TypeSet{BOOL};
  return {
      comparison<std::greater<>>(OpCode::GREATER, kOrdered),
  };
}

}  // namespace litecheck::oracle::comparison_ops
