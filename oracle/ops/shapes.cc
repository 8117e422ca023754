#include <cmath>

#include "oracle/bounds.h"
#include "oracle/movers.h"
#include "oracle/values.h"

// Ops whose results are shapes or sequences of indices.
namespace litecheck::oracle::shapes_ops {
namespace {

using enum DataType;

RealOutputs integer_results(const Node& node, const Indices& values) {
  RealOutput output;
  output.stored = node.output().type == INT64 ? Buffer::copy_of(values)
                                              : Buffer::copy_of(Shape(std::from_range, values));
  return only(std::move(output));
}

Result<Inferred> check_shape_op(const Node& node) {
  const auto* options = node.options<schema::ShapeOptionsT>();
  // TFLite Micro never reads it.
  LITECHECK_REQUIRE(
      options != nullptr && (options->out_type == INT32 || options->out_type == INT64),
      "{}an out_type other than int32 or int64", kNotJudged);
  LITECHECK_TRY(require_activation(node.output(), {options->out_type}));
  return Inferred{{Shape{node.input(0).rank()}}};
}

RealOutputs evaluate_shape(const Node& node) {
  return integer_results(node, extents_of(node.input(0)));
}

Result<Inferred> check_rank(const Node& node) {
  LITECHECK_TRY(require_activation(node.output(), {INT32}));
  return Inferred{std::vector<Shape>(1)};
}

RealOutputs evaluate_rank(const Node& node) {
  return integer_results(node, {node.input(0).rank()});
}

// All operands are of the first's type, and the inputs of the given rank.
Status require_alike(const Node& node, int rank) {
  const TypeSet type{node.input(0).type};
  for (size_t i = 0; i < node.input_count(); ++i) {
    LITECHECK_TRY(require_activation(node.input(i), type));
    LITECHECK_REQUIRE(node.input(i).rank() == rank, "an input is not of rank {}", rank);
  }
  return require_activation(node.output(), type);
}

Result<Inferred> check_broadcast_args(const Node& node) {
  LITECHECK_TRY(require_alike(node, 1));
  return Inferred{{std::max(node.input(0).shape, node.input(1).shape)}};
}

Result<Shape> joint_shape(const Node& node) {
  const Result<Shape> left = require_extents(to_integers(node.input(0)));
  LITECHECK_TRY(left);
  const Result<Shape> right = require_extents(to_integers(node.input(1)));
  LITECHECK_TRY(right);
  return require_broadcast(*left, *right);
}

RealOutputs evaluate_broadcast_args(const Node& node) {
  return integer_results(
      node, {std::from_range, joint_shape(node).value_or(Shape(node.output().count()))});
}

Allowance allow_broadcast_args(const Node& node, size_t /*output*/) {
  Allowance allowance;
  allowance.standing.extreme_if(!joint_shape(node), "operands that are no shapes that broadcast");
  return allowance;
}

template <typename T>
struct Steps {
  T start;
  T limit;
  T delta;

  [[nodiscard]] bool reach_the_limit() const {
    return delta > 0 ? limit >= start : delta < 0 && limit <= start;
  }
};

// An int64 is rounded.
Steps<double> real_steps(const Node& node) {
  return {real_values(node.input(0))[0], real_values(node.input(1))[0],
          real_values(node.input(2))[0]};
}

Steps<int64_t> integer_steps(const Node& node) {
  return {to_integers(node.input(0))[0], to_integers(node.input(1))[0],
          to_integers(node.input(2))[0]};
}

// The count is the quotient as float32 has it, in TensorFlow as in LiteRT.
Result<double> count_float_steps(const Steps<double>& steps) {
  LITECHECK_REQUIRE(steps.reach_the_limit(), "the steps do not lead to the limit");
  LITECHECK_REQUIRE(std::isfinite(steps.delta), "{}an infinite step", kNotJudged);
  const float distance = static_cast<float>(steps.limit) - static_cast<float>(steps.start);
  return std::ceil(distance / static_cast<float>(steps.delta));
}

Result<double> count_integer_steps(const Steps<int64_t>& steps) {
  LITECHECK_REQUIRE(steps.reach_the_limit(), "the steps do not lead to the limit");
  const auto between = [](int64_t a, int64_t b) {
    return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
  };
  const uint64_t distance = between(steps.start, steps.limit);
  const uint64_t step = between(0, steps.delta);
  const uint64_t count = distance / step + (distance % step == 0 ? 0 : 1);
  return static_cast<double>(count);
}

Result<Inferred> check_range(const Node& node) {
  LITECHECK_TRY(require_alike(node, 0));
  const Result<double> count = is_float(node.output().type)
                                   ? count_float_steps(real_steps(node))
                                   : count_integer_steps(integer_steps(node));
  LITECHECK_TRY(count);
  LITECHECK_REQUIRE(*count <= INT32_MAX, "the number of steps passes int32");
  return Inferred{{Shape{static_cast<int32_t>(*count)}}};
}

// LiteRT adds delta once for each step, so value i has passed through i roundings. Each is of a
// partial sum, which is no larger than the first value or this one. Multiplying delta by i instead
// takes three such ulps at most: two for the product, and one for the sum.
std::vector<double> range_errors(const Node& node, const Precision& precision) {
  const auto [start, limit, delta] = real_steps(node);
  std::vector<double> errors(node.output().count());
  for (size_t i = 0; i < errors.size(); ++i) {
    const auto steps = static_cast<double>(i);
    const double largest = std::max(std::abs(start), std::abs(start + steps * delta));
    errors[i] = float_sum_error(precision, largest, steps + 1);
  }
  return errors;
}

RealOutputs evaluate_range(const Node& node) {
  const size_t count = node.output().count();
  if (!is_float(node.output().type)) {
    const auto [start, limit, delta] = integer_steps(node);
    Indices values(count, start);
    for (size_t i = 1; i < count; ++i) values[i] = values[i - 1] + delta;
    return integer_results(node, values);
  }
  const auto [start, limit, delta] = real_steps(node);
  std::vector<double> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = start + static_cast<double>(i) * delta;
  return only({std::move(values), range_errors(node, kFloat32)});
}

std::vector<double> range_half_errors(const Node& node) {
  // Rounding an operand may change how many values there are.
  for (size_t i = 0; i < node.input_count(); ++i) {
    const double value = real_values(node.input(i))[0];
    if (flushed(round_to_half(value), kFloat16.flush) != value)
      return std::vector(node.output().count(), kInfinity);
  }
  return range_errors(node, kFloat16);
}

// A kernel may round the distance up to whole steps, and take one step past the limit.
Allowance allow_range(const Node& node, size_t /*output*/) {
  const auto [start, limit, delta] = real_steps(node);
  const DataType type = node.output().type;
  const double reach = std::max(std::abs(limit - start), std::abs(limit)) + std::abs(delta);
  Allowance allowance;
  allowance.standing.extreme_if(!is_float(type) && reach >= (type == INT64 ? 0x1p62 : 0x1p31),
                                "steps that can overflow");
  for (size_t i = 0; i < node.input_count(); ++i)
    allowance.standing.extreme_if(has_denormal(node.input(i)), "a denormal operand");
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  constexpr Operand kExtents{Role::kIndices};
  return {
      {OpCode::SHAPE, kOneInput, kNumericTypes, check_shape_op, evaluate_shape, allow_nothing,
       kTakesAnyFloat},
      {OpCode::RANK, kOneInput, kNumericTypes, check_rank, evaluate_rank, allow_nothing,
       kTakesAnyFloat},
      {OpCode::BROADCAST_ARGS,
       {kExtents, kExtents},
       {INT32, INT64},
       check_broadcast_args,
       evaluate_broadcast_args,
       allow_broadcast_args},
      {OpCode::RANGE,
       {kConstantIndices, kConstantIndices, kConstantIndices},
       {FLOAT32, INT32, INT64},
       check_range,
       evaluate_range,
       allow_range,
       {},
       range_half_errors},
  };
}

}  // namespace litecheck::oracle::shapes_ops
