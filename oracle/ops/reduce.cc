#include <cmath>
#include <limits>
#include <utility>

#include "oracle/bounds.h"
#include "oracle/coordinates.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// MEAN, SUM, REDUCE_MAX and ARG_MAX.
namespace litecheck::oracle {
namespace {

using enum DataType;
using Values = std::vector<double>;

// The input's shape with 0 on each reduced axis, which is never an extent of a valid input.
Result<Shape> marked_shape(const Node& node) {
  const Result<Indices> axes = require_indices(node.input(1), node.code() == OpCode::ARG_MAX);
  LITECHECK_TRY(axes);
  LITECHECK_REQUIRE(node.input(0).count() > 0, "{}the reduction of an empty tensor", kNotJudged);
  Shape shape = node.input(0).shape;
  for (const int64_t stored : *axes) {
    const Result<size_t> axis = require_axis(stored, node.input(0).rank());
    LITECHECK_TRY(axis);
    shape[*axis] = 0;
  }
  return shape;
}

double terms_of(const Node& node) {
  return static_cast<double>(node.input(0).count()) / static_cast<double>(node.output().count());
}

Result<Signature> check_reduce(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 2}));
  const Tensor& input = node.input(0);
  LITECHECK_TRY(require_activation(input, kAllTypes));
  if (node.code() == OpCode::ARG_MAX) {
    const DataType type = node.output().type;
    LITECHECK_REQUIRE((type == INT32 || type == INT64) &&
                          type == node.options_or_defaults<schema::ArgMaxOptionsT>().output_type,
                      "the output is not of the index type that the options name");
    LITECHECK_REQUIRE(node.input(1).count() == 1, "there is not exactly one axis");
  } else {
    LITECHECK_TRY(node.code() == OpCode::REDUCE_MAX
                      ? require_moved(input, node.output())
                      : require_activation(node.output(), {input.type}));
  }
  Result<Shape> shape = marked_shape(node);
  LITECHECK_TRY(shape);
  if (node.code() != OpCode::ARG_MAX &&
      node.options_or_defaults<schema::ReduceOptionsT>().keeps_rank)
    std::ranges::replace(*shape, 0, 1);
  std::erase(*shape, 0);
  return Signature{{*shape},
                   static_cast<double>(input.count()) / static_cast<double>(element_count(*shape))};
}

// Calls `visit(output_index, value)` for each input element, in the order of storage.
template <typename Visit>
void for_each_term(const Node& node, const Values& values, Visit visit) {
  const Shape marked = *marked_shape(node);
  // Each position stands for a whole row along the last axis.
  Shape rows = node.input(0).shape;
  const auto length = static_cast<size_t>(rows.empty() ? 1 : std::exchange(rows.back(), 1));
  const size_t step = !marked.empty() && marked.back() != 0 ? 1 : 0;
  const double* next = values.data();
  for_each_position(rows, [&](const Coordinates& at) {
    int64_t first = 0;
    for (size_t axis = 0; axis < marked.size(); ++axis)
      first = marked[axis] == 0 ? first : first * marked[axis] + at[axis];
    for (size_t i = 0; i < length; ++i) visit(static_cast<size_t>(first) + i * step, *next++);
  });
}

// Of equal values, ARG_MAX takes the first.
RealOutput largest(const Node& node) {
  const size_t count = node.output().count();
  Values best(count, -std::numeric_limits<double>::infinity());
  Values place(count);
  Values seen(count);
  for_each_term(node, real_values(node.input(0)), [&](size_t index, double value) {
    if (value > best[index]) std::tie(best[index], place[index]) = std::pair(value, seen[index]);
    ++seen[index];
  });
  return {node.code() == OpCode::ARG_MAX ? std::move(place) : std::move(best)};
}

RealOutputs evaluate_reduce(const Node& node) {
  if (node.code() == OpCode::ARG_MAX || node.code() == OpCode::REDUCE_MAX)
    return only(largest(node));
  const DataType type = node.output().type;
  const size_t count = node.output().count();
  Values sums(count);
  Values sizes(count);
  for_each_term(node, scaled_values(node.input(0), 1), [&](size_t index, double value) {
    sums[index] += value;
    sizes[index] += std::abs(value);
  });
  const double terms = terms_of(node);
  const double divisor = node.code() == OpCode::MEAN ? terms : 1;
  const double step = step_of(node.input(0));
  RealOutput result{std::move(sums), Values(count)};
  for (size_t i = 0; i < count; ++i) {
    result.values[i] =
        type == INT32 ? std::trunc(result.values[i] / divisor) : result.values[i] * step / divisor;
    if (type == FLOAT32)
      result.errors[i] = float_sum_error(sizes[i], terms, kFloatFlush * divisor) / divisor;
    // An integer sum that can pass int32 on its way has no agreed answer.
    if (type != FLOAT32 && sizes[i] + 255 * terms >= 0x1p31)
      result.errors[i] = std::numeric_limits<double>::infinity();
  }
  return only(std::move(result));
}

Allowance allow_reduce(const Node& node) {
  const Tensor& input = node.input(0);
  Allowance allowance{{node.output().type == FLOAT32 ? kFloatFlush : 0}};
  if (is_quantized(input.type) && (node.code() == OpCode::MEAN || node.code() == OpCode::SUM)) {
    const double ratio = step_of(input) / step_of(node.output());
    const double multiplier = node.code() == OpCode::MEAN ? ratio / terms_of(node) : ratio;
    allowance = requantized(std::array{multiplier});
    // MEAN's mantissa is divided by the count without being normalized again, so its right shift
    // can be one less than the multiplier's own.
    allowance.absolute = {kHalfStep + std::max(double_rounding_error(multiplier),
                                               double_rounding_error(2 * multiplier))};
  }
  allowance.standing.extreme_if(node.code() == OpCode::ARG_MAX && has_denormal(input),
                                "a denormal operand, which may be flushed");
  allowance.standing.edge_if(node.input(1).count() > 2, "more than two axes");
  return allowance;
}

}  // namespace

Rule reduce_rule(OpCode code) {
  return {code,
          check_reduce,
          evaluate_reduce,
          allow_reduce,
          {.shares_quantization = code == OpCode::REDUCE_MAX}};
}

}  // namespace litecheck::oracle
