#include "oracle/ops/curve.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <utility>

#include "oracle/bounds.h"
#include "oracle/table.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// The functions of one element whose output may be quantized freely.
namespace litecheck::oracle::curve_ops {
namespace {

using enum DataType;
using Values = std::vector<double>;

struct Curve {
  OpCode code;
  TypeSet types;
  double (*function)(double x);
  // What a float kernel may lose, over the relative error of one operation. Null if it is exact.
  double (*error)(double x, double y) = nullptr;
  Interval range = kAllNumbers;
  // Whether a finite input may have an infinite result.
  bool has_pole = false;
  // Whether it matters much that a denormal input may count as 0.
  bool is_steep_at_zero = false;
  Traits traits = kTakesAnyFloat;
};

// For a polynomial or a Newton step. Like the other budgets here it is empirical: vector libraries
// approximate these functions, each in its own way.
constexpr double kFunctionUlps = 8;

double relative_error(double /*x*/, double y) { return kFunctionUlps * std::abs(y); }

// As a power of two, the exponent is x times a constant. Both round, and their absolute error is
// the result's relative one.
double exp_error(double x, double y) { return y == 0 ? 0 : (kFunctionUlps + 2 * std::abs(x)) * y; }

// The last step adds two terms of about 1, which may cancel: the logarithms of an exponent and a
// mantissa, or exp(x) and -1.
double cancelling_error(double /*x*/, double y) { return 4 * (1 + std::abs(y)); }

// Whole turns are taken off in two parts. The small one is 2^-11 of a turn, and its product rounds.
double turning_error(double x) { return 0x1p-11 * std::abs(x); }

// x times a probability that is off by a few roundings of 1.
double gelu_error(double x, double /*y*/) { return kFunctionUlps * std::abs(x); }

// Within this of the largest float, a result may overflow or not.
double exp_or_infinity(double x) {
  const double y = std::exp(x);
  return y > FLT_MAX * (1 + 0x1p-10) ? kInfinity : y;
}

constexpr TypeSet kFloatAndSigned{FLOAT32, INT8, INT16};
constexpr Interval kNotNegative{0, kInfinity};
// XNNPACK's polynomial passes 1 by an ulp.
constexpr Interval kWaveRange{-1 - kFunctionUlps * kFloatUlp, 1 + kFunctionUlps * kFloatUlp};

constexpr auto kCurves = std::to_array<Curve>({
    {.code = OpCode::SQUARE,
     .types = kFloatOnly,
     .function = [](double x) { return x * x; },
     .error = [](double, double y) { return y; },
     .range = kNotNegative},
    {.code = OpCode::SQRT,
     .types = kFloatAndSigned,
     .function = [](double x) { return std::sqrt(x); },
     .error = relative_error,
     .is_steep_at_zero = true},
    {.code = OpCode::RSQRT,
     .types = kFloatAndSigned,
     .function = [](double x) { return 1 / std::sqrt(x); },
     .error = relative_error,
     .has_pole = true,
     .is_steep_at_zero = true},
    {.code = OpCode::EXP,
     .types = kFloatAndSigned,
     .function = [](double x) { return std::exp(x); },
     .error = exp_error,
     .range = kNotNegative},
    {.code = OpCode::LOG,
     .types = kFloatAndSigned,
     .function = [](double x) { return std::log(x); },
     .error = cancelling_error,
     .has_pole = true,
     .is_steep_at_zero = true},
    {.code = OpCode::SIN,
     .types = kFloatOnly,
     .function = [](double x) { return std::sin(x); },
     .error = [](double x,
                 double) { return kFunctionUlps * std::min(std::abs(x), 1.0) + turning_error(x); },
     .range = kWaveRange},
    {.code = OpCode::COS,
     .types = kFloatOnly,
     .function = [](double x) { return std::cos(x); },
     .error = [](double x, double) { return kFunctionUlps + turning_error(x); },
     .range = kWaveRange},
    {.code = OpCode::ELU,
     .types = {FLOAT32, INT8},
     .function = [](double x) { return x < 0 ? std::expm1(x) : x; },
     .error = [](double x, double y) { return x < 0 ? cancelling_error(x, y) : 0; }},
    // Minus infinity times 0 has no plain answer.
    {.code = OpCode::GELU,
     .types = kFloatAndQuantized,
     .function = [](double x) { return x / 2 * std::erfc(-x * std::numbers::sqrt2 / 2); },
     .error = gelu_error,
     .traits = {.takes_nan = true}},
    {.code = OpCode::CEIL,
     .types = kFloatOnly,
     .function = [](double x) { return std::ceil(x); },
     .is_steep_at_zero = true},
    {.code = OpCode::FLOOR,
     .types = kFloatOnly,
     .function = [](double x) { return std::floor(x); },
     .is_steep_at_zero = true},
    // Ties go to even, as the remainder's do.
    {.code = OpCode::ROUND,
     .types = kFloatOnly,
     .function = [](double x) { return std::isinf(x) ? x : x - std::remainder(x, 1.0); }},
    {.code = OpCode::SIGN,
     .types = {FLOAT32, INT32},
     .function = [](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); },
     .is_steep_at_zero = true},
    {.code = OpCode::LOGICAL_NOT, .types = {BOOL}, .function = [](double x) { return 1 - x; }},
});

// Half of 1 + tanh(z) is the logistic function of 2z.
double tanh_gelu(double x) {
  const double z = (x + 0.044715 * x * x * x) * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x / (1 + std::exp(-2 * z));
}

Curve curve_of(const Node& node) {
  Curve curve = *std::ranges::find(kCurves, node.code(), &Curve::code);
  if (curve.code == OpCode::GELU && node.options_or_defaults<schema::GeluOptionsT>().approximate)
    curve.function = tanh_gelu;
  if (curve.code == OpCode::EXP && is_float(node.output().type)) {
    curve.function = exp_or_infinity;
    curve.has_pole = true;
  }
  return curve;
}

// How far the result y moves if the input is `other`. Infinite if it then has none.
double movement(const Curve& curve, double y, double other) {
  const double moved = std::abs(curve.function(other) - y);
  return std::isnan(moved) ? kInfinity : moved;
}

RealOutputs evaluate_curve(const Node& node) {
  const Curve curve = curve_of(node);
  const bool is_quantized = node.input(0).is_quantized();
  RealOutput result{real_values(node.input(0))};
  if (curve.error != nullptr) result.errors.resize(result.values.size());
  for (size_t i = 0; i < result.values.size(); ++i) {
    const double x = result.values[i];
    const double y = result.values[i] = curve.function(x);
    if (curve.error == nullptr || !std::isfinite(y)) continue;
    result.errors[i] = kFloatUlp * curve.error(x, y);
    // A table is filled in float32, from a dequantized input that has rounded once.
    if (is_quantized) result.errors[i] += movement(curve, y, x * (1 + kFloatUlp));
  }
  return only(std::move(result));
}

// Where a target shows the result of 0 for a denormal input, it is held to that.
RealOutputs follow_flushes(const Node& node, std::span<const Buffer> shown) {
  RealOutputs results = evaluate_curve(node);
  if (!has_denormal(node.input(0))) return results;
  const Curve curve = curve_of(node);
  const std::span<const float> inputs = node.input(0).data.as<float>();
  for (size_t i = 0; i < inputs.size(); ++i) {
    const double flushed = curve.function(std::copysign(0.0F, inputs[i]));
    if (std::fpclassify(inputs[i]) == FP_SUBNORMAL && shown[0].as<float>()[i] == flushed)
      results[0].values[i] = flushed;
  }
  return results;
}

// In fixed point the inverse root of the code comes from five Newton steps, which leave 2^-19 of
// it, and is rounded to 20 bits after the point. This multiplier does the rest.
double root_multiplier(const Node& node) {
  return 0x1p-20 / (std::sqrt(step_of(node.input(0))) * step_of(node.output()));
}

Allowance allow_fixed_point_root(const Node& node) {
  Allowance allowance = requantized(std::array{root_multiplier(node)});
  allowance.absolute[0] += kHalfStep * root_multiplier(node);
  allowance.relative += 0x1p-19;
  return allowance;
}

// LiteRT has tables, but for SQRT. TFLite Micro's RSQRT is in fixed point, where one rounding can
// cost more.
Allowance allow_int16(const Curve& curve, const Node& node) {
  if (node.input(0).count() == 0) return {};
  Allowance allowance{interpolation_errors(node, curve.function)};
  if (curve.code != OpCode::RSQRT) return allowance;
  for (double& error : allowance.absolute) error += kHalfStep * root_multiplier(node);
  return allowance;
}

// Each code's result is worked out by itself, at run time or for a table of 256.
Allowance allow_each_code(const Curve& curve, const Node& node) {
  Allowance allowance = curve.code == OpCode::RSQRT ? allow_fixed_point_root(node)
                                                    : Allowance{{kHalfStep}, kMultiplierError};
  // XNNPACK adds the zero point before it rounds, and that sum of up to 256 rounds too.
  if (element_size(node.output().type) == 1) allowance.absolute[0] += 256 * kFloatUlp;
  allowance.always_saturates = curve.has_pole;
  // Apart from its pole, such a function is largest at one end of the positive codes.
  for (const double steps : {1, 255}) {
    const double result = curve.function(steps * step_of(node.input(0))) / step_of(node.output());
    allowance.standing.extreme_if(curve.has_pole && std::abs(result) >= 0x1p30,
                                  "a result of 2^30 steps or more");
  }
  return allowance;
}

Allowance allow_curve(const Node& node, size_t /*output*/) {
  const Curve curve = curve_of(node);
  const DataType type = node.output().type;
  if (type == INT16 && curve.code != OpCode::SQRT) return allow_int16(curve, node);
  if (holds_codes(type)) return allow_each_code(curve, node);
  if (!is_float(type)) return {};
  // The root of a negative number is meant to be NaN.
  return {.absolute = {kFloatFlush},
          .range = curve.range,
          .always_saturates = curve.has_pole || curve.code == OpCode::SQRT};
}

// The input is rounded or flushed. An approximation then reduces it, which rounds twice more.
Values half_errors(const Node& node) {
  const Curve curve = curve_of(node);
  Values errors = real_values(node.input(0));
  for (double& error : errors) {
    const double x = std::exchange(error, 0);
    const double y = curve.function(x);
    if (!std::isfinite(x) || !std::isfinite(y)) continue;
    error = movement(curve, y, round_to_half(x));
    if (std::abs(x) < kFloat16.flush) error = std::max(error, movement(curve, y, 0));
    if (curve.error == nullptr) continue;
    error +=
        kFloat16.ulp * curve.error(x, y) + std::max(movement(curve, y, x * (1 + 2 * kFloat16.ulp)),
                                                    movement(curve, y, x * (1 - 2 * kFloat16.ulp)));
  }
  return errors;
}

}  // namespace

double largest_table_rise(const Node& node) { return largest_rise(node, curve_of(node).function); }

std::vector<Rule> rows() {
  std::vector<Rule> rules;
  rules.reserve(kCurves.size());
  for (const Curve& curve : kCurves) {
    rules.push_back({.code = curve.code,
                     .operands = kOneInput,
                     .types = curve.types,
                     .check = check_elementwise,
                     .evaluate = evaluate_curve,
                     .allow = allow_curve,
                     .traits = curve.traits,
                     .half_errors = half_errors,
                     .follow = curve.is_steep_at_zero ? follow_flushes : nullptr});
  }
  return rules;
}

}  // namespace litecheck::oracle::curve_ops
