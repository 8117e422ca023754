#include <cfloat>
#include <cmath>
#include <tuple>

#include "oracle/binary_bounds.h"
#include "oracle/binary_steps.h"
#include "oracle/bounds.h"
#include "oracle/coordinates.h"
#include "oracle/integers.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// The ops that combine two broadcast operands element by element.
namespace litecheck::oracle::binary_ops {
namespace {

using enum DataType;

// Types and quantization.

Status require_plain_operands(const Node& node) {
  for (const Tensor* tensor : {&node.input(0), &node.input(1), &node.output()})
    LITECHECK_TRY(require_plain(*tensor, node.input(0).type));
  return {};
}

Status require_one_type(const Node& node) {
  LITECHECK_TRY(require_activation(node.input(0)));
  LITECHECK_TRY(require_activation(node.input(1), {node.input(0).type}));
  return require_activation(node.output(), {node.input(0).type});
}

Status require_one_quantization(const Node& node) {
  LITECHECK_TRY(require_one_type(node));
  LITECHECK_TRY(require_equal_quantization(node.input(0), node.input(1)));
  return require_equal_quantization(node.input(0), node.output());
}

// LiteRT's kernel from int16 to 8 bits does not broadcast, and takes the scales for granted.
Status require_mul_types(const Node& node) {
  if (!narrows(node)) return require_one_type(node);
  LITECHECK_TRY(require_activation(node.input(0)));
  LITECHECK_TRY(require_activation(node.input(1), {INT16}));
  LITECHECK_TRY(require_activation(node.output()));
  LITECHECK_REQUIRE(
      node.input(0).shape == node.input(1).shape &&
          step_of(node.input(0)) * step_of(node.input(1)) == 0x1p-23 * step_of(node.output()),
      "{}int16 to 8 bits with a broadcast, or a multiplier other than 2^-23", kNotJudged);
  return {};
}

// Both runtimes read the alpha of an int16 PRELU as int8.
Status require_prelu_types(const Node& node) {
  if (node.input(0).type != INT16) return require_one_type(node);
  LITECHECK_TRY(require_activation(node.input(0)));
  LITECHECK_REQUIRE(node.input(1).type != INT16, "{}an int16 alpha", kNotJudged);
  LITECHECK_TRY(require_activation(node.input(1), {INT8}));
  return require_activation(node.output(), {INT16});
}

// FLOOR_DIV, FLOOR_MOD and POW.

// LiteRT takes the floor of the exact quotient, and TensorFlow that of its float32, which may be a
// whole number where the exact one is just below. The result lies between the two.
Interval floor_quotients(double left, double right) {
  const double quotient = left / right;
  return {static_cast<float>(std::floor(quotient)),
          std::floor(flushed(static_cast<float>(quotient), kFloatFlush))};
}

// It has the divisor's sign. The remainder toward zero is exact, so only the last sum rounds.
template <typename Number>
Number toward_divisor(Number rest, Number divisor) {
  return (divisor > 0 ? rest < 0 : rest > 0) ? rest + divisor : rest;
}

Int128 whole_floor_quotient(Int128 left, Int128 right) {
  return right == 0 ? kNoInteger : (left - toward_divisor(left % right, right)) / right;
}

// Runtimes refuse a negative exponent. Any base past 1 has left int32 after 32 factors.
Int128 whole_power(Int128 base, Int128 exponent) {
  if (exponent < 0) return kNoInteger;
  if (exponent > 33) exponent = 32 + exponent % 2;
  Int128 power = 1;
  for (; exponent > 0 && fits_type(power, INT32); --exponent) power *= base;
  return power;
}

// What tells one of these ops from the others.
struct Operation {
  // For floats and real values. A zero divisor gives no finite result, and so is extreme.
  double (*combine)(double left, double right);
  // For integers without a scale.
  Int128 (*combine_whole)(Int128 left, Int128 right) = nullptr;
  Status (*require_types)(const Node& node) = require_one_type;
  // IEEE arithmetic rounds once.
  double float_ulps = 1;
  // What a float result may lose beyond that.
  double (*float_error)(double left, double right) = nullptr;
  bool divides = false;
  // Whether finite operands may have an infinite result that is no overflow.
  bool has_pole = false;
  // Null where the result is one of the operands.
  Allowance (*allow_quantized)(const Node& node) = nullptr;
  double (*half_error)(double left, double right) = nullptr;
  // What bringing quantized operands to a grid costs, in real units.
  Values (*grid_errors)(const Node& node, const Values& left, const Values& right) = nullptr;
};

constexpr Operation kAdd{.combine = [](double left, double right) { return left + right; },
                         .combine_whole = [](Int128 left, Int128 right) { return left + right; },
                         .allow_quantized = allow_sum,
                         .half_error = half_sum_error,
                         .grid_errors = sum_errors};
constexpr Operation kSub{.combine = [](double left, double right) { return left - right; },
                         .combine_whole = [](Int128 left, Int128 right) { return left - right; },
                         .allow_quantized = allow_sum,
                         .half_error = half_sum_error,
                         .grid_errors = sum_errors};
constexpr Operation kMul{.combine = [](double left, double right) { return left * right; },
                         .combine_whole = [](Int128 left, Int128 right) { return left * right; },
                         .require_types = require_mul_types,
                         .allow_quantized = allow_product,
                         .half_error = half_product_error};
constexpr Operation kDiv{
    .combine = [](double left, double right) { return left / right; },
    .combine_whole = [](Int128 left,
                        Int128 right) { return right == 0 ? kNoInteger : left / right; },
    .divides = true,
    .allow_quantized = allow_quotient,
    .half_error = half_quotient_error};
constexpr Operation kMinimum{
    .combine = smaller,
    .combine_whole = [](Int128 left, Int128 right) { return std::min(left, right); },
    .require_types = require_one_quantization,
    .float_ulps = 0};
constexpr Operation kMaximum{
    .combine = larger,
    .combine_whole = [](Int128 left, Int128 right) { return std::max(left, right); },
    .require_types = require_one_quantization,
    .float_ulps = 0};
constexpr Operation kPrelu{
    .combine = [](double left, double right) { return left < 0 ? left * right : left; },
    .require_types = require_prelu_types,
    .allow_quantized = allow_prelu,
    .half_error = [](double left,
                     double right) { return left < 0 ? half_product_error(left, right) : 0; }};
// The difference's rounding counts twice, and the square's once more.
constexpr Operation kSquaredDifference{
    .combine = [](double left, double right) { return (left - right) * (left - right); },
    .combine_whole = [](Int128 left, Int128 right) { return (left - right) * (left - right); },
    .float_ulps = 3.001,
    .allow_quantized = allow_square,
    .half_error = half_square_error,
    .grid_errors = square_errors};
constexpr Operation kFloorDiv{.combine =
                                  [](double left, double right) {
                                    const auto [low, high] = floor_quotients(left, right);
                                    return (low + high) / 2;
                                  },
                              .combine_whole = whole_floor_quotient,
                              .require_types = require_plain_operands,
                              .float_ulps = 0,
                              .float_error =
                                  [](double left, double right) {
                                    const auto [low, high] = floor_quotients(left, right);
                                    return std::abs(high - low) / 2;
                                  },
                              .divides = true,
                              .half_error = half_floor_quotient_error};
constexpr Operation kFloorMod{
    .combine = [](double left,
                  double right) { return toward_divisor(std::fmod(left, right), right); },
    .combine_whole =
        [](Int128 left, Int128 right) {
          return right == 0 ? kNoInteger : toward_divisor(left % right, right);
        },
    .require_types = require_plain_operands,
    .divides = true,
    .half_error = half_remainder_error};
constexpr Operation kPow{.combine =
                             [](double left, double right) {
                               // An overflow must not pass for a pole.
                               const double power = std::pow(left, right);
                               const bool overflows =
                                   std::isinf(power) && std::isnormal(left) && std::isfinite(right);
                               return overflows ? std::copysign(DBL_MAX, power) : power;
                             },
                         .combine_whole = whole_power,
                         .require_types = require_plain_operands,
                         .float_ulps = 0,
                         .float_error = power_error,
                         .has_pole = true,
                         .half_error = half_power_error};

Result<Inferred> check_binary(const Operation& operation, const Node& node) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  LITECHECK_TRY(operation.require_types(node));
  LITECHECK_TRY(require_clamp(node.arithmetic_activation()));
  LITECHECK_REQUIRE(std::max(left.rank(), right.rank()) <= 6, "{}a rank above 6", kNotJudged);
  const Result<Shape> shape = require_broadcast(left.shape, right.shape);
  LITECHECK_TRY(shape);
  return Inferred{{*shape}};
}

RealOutput whole_results(const Operation& operation, const Node& node) {
  const Tensor& output = node.output();
  std::vector<Int128> results = whole_values(node.input(0), output.shape);
  const std::vector<Int128> right = whole_values(node.input(1), output.shape);
  const auto [low, high] = activation_limits(node.arithmetic_activation());
  for (size_t i = 0; i < results.size(); ++i) {
    results[i] = operation.combine_whole(results[i], right[i]);
    if (!fits_type(results[i], output.type)) continue;
    if (std::isfinite(low)) results[i] = std::max<Int128>(results[i], static_cast<int>(low));
    if (std::isfinite(high)) results[i] = std::min<Int128>(results[i], static_cast<int>(high));
  }
  return exact_integers(output.type, results);
}

// A target may take denormal operands for 0, and round what it then gets. Where that decides
// whether the result is finite, there is no agreed answer.
void add_flushing(const Operation& operation, const Node& node, RealOutput& result) {
  const Values left = real_operand(node, 0);
  const Values right = real_operand(node, 1);
  result.errors.resize(left.size());
  for (size_t i = 0; i < left.size(); ++i) {
    double& exact = result.values[i];
    const double other =
        operation.combine(flushed(left[i], kFloatFlush), flushed(right[i], kFloatFlush));
    if (other == exact || (std::isnan(other) && std::isnan(exact))) continue;
    result.errors[i] += std::abs(other - exact) * (1 + 4 * kFloatUlp);
    if (!std::isfinite(result.errors[i]))
      std::tie(exact, result.errors[i]) = std::pair(0, kInfinity);
  }
}

template <const Operation& kOperation>
RealOutputs evaluate_binary(const Node& node) {
  const Tensor& output = node.output();
  if (is_plain_integer(output)) return only(whole_results(kOperation, node));
  RealOutput result{real_operand(node, 0)};
  const Values right = real_operand(node, 1);
  if (output.is_quantized() && kOperation.grid_errors != nullptr)
    result.errors = kOperation.grid_errors(node, result.values, right);
  if (kOperation.float_error != nullptr) {
    result.errors.resize(right.size());
    std::ranges::transform(result.values, right, result.errors.begin(), kOperation.float_error);
  }
  for (size_t i = 0; i < right.size(); ++i)
    result.values[i] = kOperation.combine(result.values[i], right[i]);
  if (has_denormal(node.input(0)) || has_denormal(node.input(1)))
    add_flushing(kOperation, node, result);
  return only(std::move(result));
}

Allowance allow_binary(const Operation& operation, const Node& node) {
  Allowance allowance;
  if (is_float(node.output().type)) {
    allowance.absolute = {kFloatFlush};
    allowance.relative = operation.float_ulps * kFloatUlp;
    allowance.always_saturates = operation.has_pole;
    allowance.standing.extreme_if(
        operation.divides && std::ranges::contains(node.input(1).data.as<float>(), 0.0F),
        "a zero divisor");
  } else if (node.output().is_quantized() && operation.allow_quantized != nullptr) {
    allowance = operation.allow_quantized(node);
  }
  allowance.activation = node.arithmetic_activation();
  return allowance;
}

Values half_errors(const Operation& operation, const Node& node) {
  Values errors = real_operand(node, 0);
  if (operation.half_error == nullptr) return Values(errors.size());
  std::ranges::transform(errors, real_operand(node, 1), errors.begin(), operation.half_error);
  return errors;
}

template <const Operation& kOperation>
Rule row(OpCode code, TypeSet types, Traits traits, Requantizer requantizer = {}) {
  return {code,
          kTwoInputs,
          types,
          [](const Node& node) { return check_binary(kOperation, node); },
          evaluate_binary<kOperation>,
          [](const Node& node, size_t /*output*/) { return allow_binary(kOperation, node); },
          traits,
          [](const Node& node) { return half_errors(kOperation, node); },
          requantizer};
}

}  // namespace

std::vector<Rule> rows() {
  constexpr Traits kFused{.takes_infinity = true, .may_clamp_infinity = true, .takes_nan = true};
  constexpr TypeSet kNumbers = kArithmeticTypes | TypeSet{INT64};
  return {
      row<kAdd>(OpCode::ADD, kNumbers, kFused, {kQuantizedTypes, sum_steps}),
      row<kSub>(OpCode::SUB, kNumbers, kFused, {kQuantizedTypes, difference_steps}),
      row<kMul>(OpCode::MUL, kNumbers, kFused, {kQuantizedTypes, product_steps}),
      row<kDiv>(OpCode::DIV, kArithmeticTypes, kFused),
      row<kMinimum>(OpCode::MINIMUM, kNumbers, kMovesData),
      row<kMaximum>(OpCode::MAXIMUM, kNumbers, kMovesData),
      // As max(x, 0) + alpha * min(x, 0), an alpha that is not finite spoils positive inputs too.
      row<kPrelu>(OpCode::PRELU, kFloatAndQuantized, {}, {kQuantizedTypes, prelu_steps}),
      row<kSquaredDifference>(OpCode::SQUARED_DIFFERENCE, kArithmeticTypes - TypeSet{UINT8},
                              kTakesAnyFloat),
      row<kFloorDiv>(OpCode::FLOOR_DIV, kArithmeticTypes - TypeSet{UINT8}, {.takes_nan = true}),
      row<kFloorMod>(OpCode::FLOOR_MOD, kNumbers - TypeSet{UINT8}, {.takes_nan = true}),
      // LiteRT's repeated squaring is its MUL.
      row<kPow>(OpCode::POW, {FLOAT32, INT32}, kFused),
  };
}

}  // namespace litecheck::oracle::binary_ops
