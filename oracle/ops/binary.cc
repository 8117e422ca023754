#include <cmath>

#include "oracle/bounds.h"
#include "oracle/coordinates.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// The ops that combine two broadcast operands element by element.
namespace litecheck::oracle {
namespace {

using enum DataType;
using Values = std::vector<double>;

bool is_sum(OpCode code) { return code == OpCode::ADD || code == OpCode::SUB; }
bool is_choice(OpCode code) { return code == OpCode::MINIMUM || code == OpCode::MAXIMUM; }

double larger_step(const Node& node) {
  return std::max(step_of(node.input(0)), step_of(node.input(1)));
}

// Sums and differences are formed on a grid of twice the larger scale, made finer by a left shift.
double grid_of(const Node& node) {
  const bool is_int16 = node.output().type == INT16;
  const int shift = is_sum(node.code()) ? (is_int16 ? 15 : 20) : (is_int16 ? 0 : 7);
  return std::ldexp(2 * larger_step(node), -shift);
}

Result<Signature> check_binary(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 2}));
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  LITECHECK_TRY(node.code() == OpCode::SQUARED_DIFFERENCE
                    ? require_activation(left, {FLOAT32, INT8, INT16, INT32})
                : node.code() == OpCode::PRELU ? require_activation(left, kFloatAndQuantized)
                                               : require_activation(left, kAllTypes));
  // Both runtimes read the alpha of an int16 PRELU as int8.
  const bool has_int8_alpha = node.code() == OpCode::PRELU && left.type == INT16;
  LITECHECK_TRY(require_activation(right, {has_int8_alpha ? INT8 : left.type}));
  LITECHECK_TRY(require_activation(node.output(), {left.type}));
  if (is_choice(node.code())) {
    LITECHECK_TRY(require_equal_quantization(left, right));
    LITECHECK_TRY(require_equal_quantization(left, node.output()));
  }
  LITECHECK_TRY(require_clamp(node.arithmetic_activation()));
  LITECHECK_REQUIRE(std::max(left.rank(), right.rank()) <= 6, "{}a rank above 6", kNotJudged);
  const Result<Shape> shape = require_broadcast(left.shape, right.shape);
  LITECHECK_TRY(shape);
  return Signature{{*shape}};
}

// A zero divisor gives infinity or NaN here, and an int32 overflow a result past 2^31: both
// extreme.
double combine(OpCode code, double left, double right) {
  switch (code) {
    case OpCode::ADD:
      return left + right;
    case OpCode::SUB:
      return left - right;
    case OpCode::MUL:
      return left * right;
    case OpCode::DIV:
      return left / right;
    case OpCode::MINIMUM:
      return std::min(left, right);
    case OpCode::MAXIMUM:
      return std::max(left, right);
    case OpCode::PRELU:
      return left < 0 ? left * right : left;
    default:
      return (left - right) * (left - right);
  }
}

// What bringing quantized operands to the grid costs, in real units.
Values alignment_errors(const Node& node, const Values& left, const Values& right) {
  // Each operand lands within 0.75 of a grid step, and the one with the larger scale exactly,
  // unless there is no left shift to halve into.
  const double off_grid =
      grid_of(node) * (is_sum(node.code()) || node.output().type != INT16 ? 0.75 : 1.25);
  // XNNPACK's 8-bit sums have multipliers of 20 bits, counted from the larger one.
  const double per_code =
      is_sum(node.code()) && node.output().type != INT16 ? larger_step(node) * 0x1p-21 : 0;
  // An operand's multiplier may be rounded to float32. A sum in float32 rounds its product too, and
  // that shows where the terms cancel.
  const double rounding = (is_sum(node.code()) ? 2 : 1) * kFloatUlp;
  const double left_share = per_code / step_of(node.input(0)) + rounding;
  const double right_share = per_code / step_of(node.input(1)) + rounding;
  Values errors(left.size());
  for (size_t i = 0; i < errors.size(); ++i) {
    const double error =
        off_grid + std::abs(left[i]) * left_share + std::abs(right[i]) * right_share;
    errors[i] = is_sum(node.code()) ? error : (2 * std::abs(left[i] - right[i]) + error) * error;
  }
  return errors;
}

RealOutputs evaluate_binary(const Node& node) {
  const Tensor& output = node.output();
  if (output.count() == 0) return only({});
  const OpCode code = node.code();
  RealOutput result{stretched(real_values(node.input(0)), node.input(0).shape, output.shape)};
  const Values right = stretched(real_values(node.input(1)), node.input(1).shape, output.shape);
  if (is_quantized(output.type) && (is_sum(code) || code == OpCode::SQUARED_DIFFERENCE)) {
    result.errors = alignment_errors(node, result.values, right);
  }
  for (size_t i = 0; i < right.size(); ++i)
    result.values[i] = combine(code, result.values[i], right[i]);
  if (output.type == INT32) {
    // A quotient of int32s that is not whole is at least 2^-31 of itself from a whole number, so
    // float64 cannot round it onto one.
    for (double& value : result.values) value = std::trunc(value);
  }
  return only(std::move(result));
}

Allowance allow_float(const Node& node) {
  // IEEE arithmetic rounds once. A difference that is squared counts twice, and the square once
  // more.
  const double ulps = node.code() == OpCode::SQUARED_DIFFERENCE ? 3.001
                      : is_choice(node.code())                  ? 0
                                                                : 1;
  Allowance allowance{.absolute = {kFloatFlush}, .relative = ulps * kFloatUlp};
  allowance.standing.extreme_if(has_denormal(node.input(0)) || has_denormal(node.input(1)),
                                "a denormal operand, which may be flushed");
  return allowance;
}

Allowance allow_quantized(const Node& node) {
  const double left = step_of(node.input(0));
  const double right = step_of(node.input(1));
  const double output = step_of(node.output());
  switch (node.code()) {
    case OpCode::MINIMUM:
    case OpCode::MAXIMUM:
      return {};
    case OpCode::MUL:
      return requantized(std::array{left * right / output});
    case OpCode::PRELU:
      return requantized_by_either(left / output, left * right / output);
    case OpCode::SQUARED_DIFFERENCE:
      return requantized(std::array{grid_of(node) * grid_of(node) / output});
    case OpCode::DIV: {
      // The quotient is kept to about 30 bits until the last shift, so the reciprocal's error and a
      // double rounding come to a few times 2^-30 of y. Forming the multiplier takes at most 2 of
      // the 4 ulps, and the rest covers them.
      Allowance allowance = requantized(std::array{left / right / output});
      allowance.absolute = {kHalfStep};
      return allowance;
    }
    default: {
      Allowance allowance = requantized(std::array{grid_of(node) / output});
      allowance.standing.extreme_if(grid_of(node) * (1 + kMultiplierError) >= output,
                                    "an output scale finer than the grid of the sum");
      return allowance;
    }
  }
}

Allowance allow_binary(const Node& node) {
  const DataType type = node.output().type;
  Allowance allowance = type == FLOAT32 ? allow_float(node)
                        : type == INT32 ? Allowance{}
                                        : allow_quantized(node);
  allowance.activation = node.arithmetic_activation();
  allowance.always_saturates = type == INT16 && node.code() == OpCode::MUL;
  for (const Tensor* tensor : {&node.input(0), &node.input(1), &node.output()}) {
    allowance.standing.extreme_if(type == INT32 && !tensor->quantization.scales.empty(),
                                  "int32 with quantization");
  }
  return allowance;
}

}  // namespace

Rule binary_rule(OpCode code) {
  return {
      code, check_binary, evaluate_binary, allow_binary, {.shares_quantization = is_choice(code)}};
}

}  // namespace litecheck::oracle
