#include <cmath>
#include <utility>

#include "oracle/bounds.h"
#include "oracle/coordinates.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// MEAN, SUM, REDUCE_MAX and ARG_MAX.
namespace litecheck::oracle::reduce_ops {
namespace {

using enum DataType;
using Values = std::vector<double>;

// The input's shape with 0 on each reduced axis, which is never an extent of a valid input.
Result<Shape> marked_shape(const Node& node) {
  const Result<Indices> axes = require_indices(node.input(1), /*may_be_int64=*/true);
  LITECHECK_TRY(axes);
  LITECHECK_TRY(require_elements(node.input(0)));
  LITECHECK_REQUIRE(node.input(0).rank() > 0 || axes->empty(), "{}an axis of a scalar", kNotJudged);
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

Result<Inferred> infer_reduced(const Node& node, bool keeps_rank) {
  Result<Shape> shape = marked_shape(node);
  LITECHECK_TRY(shape);
  if (keeps_rank) std::ranges::replace(*shape, 0, 1);
  std::erase(*shape, 0);
  return Inferred{
      {*shape},
      static_cast<double>(node.input(0).count()) / static_cast<double>(element_count(*shape))};
}

Result<Inferred> check_reduce(const Node& node) {
  LITECHECK_TRY(check_elementwise(node));
  LITECHECK_TRY(require_indices(node.input(1)));
  return infer_reduced(node, node.options_or_defaults<schema::ReducerOptionsT>().keep_dims);
}

Result<Inferred> check_reduce_max(const Node& node) {
  Result<Inferred> inferred = check_reduce(node);
  LITECHECK_TRY(inferred);
  LITECHECK_TRY(require_equal_quantization(node.input(0), node.output()));
  return inferred;
}

Result<Inferred> check_arg_max(const Node& node) {
  LITECHECK_TRY(require_activation(node.input(0)));
  const DataType type = node.output().type;
  LITECHECK_REQUIRE((type == INT32 || type == INT64) &&
                        type == node.options_or_defaults<schema::ArgMaxOptionsT>().output_type,
                    "the output is not of the index type that the options name");
  LITECHECK_REQUIRE(node.input(1).count() == 1, "there is not exactly one axis");
  return infer_reduced(node, /*keeps_rank=*/false);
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

RealOutputs evaluate_reduce_max(const Node& node) {
  Values best(node.output().count(), -kInfinity);
  for_each_term(node, real_values(node.input(0)),
                [&](size_t index, double value) { best[index] = larger(best[index], value); });
  return only({std::move(best)});
}

// Of equal values it takes the first.
RealOutputs evaluate_arg_max(const Node& node) {
  const size_t count = node.output().count();
  Values best(count, -kInfinity);
  Values place(count);
  Values seen(count);
  for_each_term(node, real_values(node.input(0)), [&](size_t index, double value) {
    if (value > best[index]) std::tie(best[index], place[index]) = std::pair(value, seen[index]);
    ++seen[index];
  });
  // An index is stored as it is, but an int32 tensor is judged through any quantization it has.
  const Tensor& output = node.output();
  if (output.type == INT32) {
    for (double& index : place)
      index = (index - static_cast<double>(output.zero_point())) * output.scale();
  }
  return only({std::move(place)});
}

RealOutput divided_sums(const Precision& precision, const Node& node, double divisor) {
  const DataType type = node.output().type;
  const size_t count = node.output().count();
  Values sums(count);
  Values sizes(count);
  for_each_term(node, scaled_values(node.input(0), 1), [&](size_t index, double value) {
    sums[index] += value;
    sizes[index] += std::abs(value);
  });
  const double terms = terms_of(node);
  const double step = step_of(node.input(0));
  RealOutput result{std::move(sums), Values(count)};
  for (size_t i = 0; i < count; ++i) {
    result.values[i] =
        type == INT32 ? std::trunc(result.values[i] / divisor) : result.values[i] * step / divisor;
    if (type == FLOAT32)
      result.errors[i] = float_sum_error(precision, sizes[i], terms, divisor) / divisor;
    // An integer sum that can pass int32 on its way has no agreed answer.
    if (type != FLOAT32 && sizes[i] + 255 * terms >= 0x1p31) result.errors[i] = kInfinity;
  }
  return result;
}

Allowance allow_reduce(const Node& node, size_t /*output*/) {
  Allowance allowance{{is_float(node.output().type) ? kFloatFlush : 0}};
  allowance.standing.edge_if(node.input(1).count() > 2, "more than two axes");
  return allowance;
}

Allowance allow_divided_sum(const Node& node, double divisor) {
  Allowance plain = allow_reduce(node, 0);
  if (!node.input(0).is_quantized()) return plain;
  const double multiplier = step_of(node.input(0)) / step_of(node.output()) / divisor;
  Allowance allowance = requantized(std::array{multiplier});
  // The kernels divide the mantissa by the count without normalizing it again, so its right shift
  // can be one less than the multiplier's own.
  allowance.absolute = {kHalfStep + std::max(double_rounding_error(multiplier),
                                             double_rounding_error(2 * multiplier))};
  allowance.standing.add(plain.standing);
  return allowance;
}

Allowance allow_arg_max(const Node& node, size_t /*output*/) {
  Allowance allowance;
  allowance.standing.extreme_if(has_denormal(node.input(0)),
                                "a denormal operand, which may be flushed");
  return allowance;
}

double one(const Node& /*node*/) { return 1; }

template <auto Divisor>
Rule sum_row(OpCode code) {
  return {
      code,
      kDataAndIndices,
      kArithmeticTypes,
      check_reduce,
      [](const Node& node) { return only(divided_sums(kFloat32, node, Divisor(node))); },
      [](const Node& node, size_t /*output*/) { return allow_divided_sum(node, Divisor(node)); },
      {.takes_nan = true},
      [](const Node& node) { return divided_sums(kFloat16, node, Divisor(node)).errors; }};
}

}  // namespace

std::vector<Rule> rows() {
  return {
      sum_row<terms_of>(OpCode::MEAN),
      sum_row<one>(OpCode::SUM),
      {OpCode::ARG_MAX,
       kDataAndIndices,
       kArithmeticTypes,
       check_arg_max,
       evaluate_arg_max,
       allow_arg_max,
       {.takes_infinity = true}},
      {OpCode::REDUCE_MAX,
       kDataAndIndices,
       kArithmeticTypes,
       check_reduce_max,
       evaluate_reduce_max,
       allow_reduce,
       {.shares_quantization = true,
        .takes_infinity = true,
        .may_clamp_infinity = true,
        .takes_nan = true}},
  };
}

}  // namespace litecheck::oracle::reduce_ops
