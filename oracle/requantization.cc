#include "oracle/requantization.h"

#include <algorithm>
#include <cmath>

namespace litecheck::oracle {
namespace {

using Arithmetic = RoundingRule::Arithmetic;
using Forming = RoundingRule::Forming;
__extension__ using Wide = __int128;

// Far outside any output's range.
constexpr double kHuge = 0x1p40;

double multiplier_of(Forming forming, const Requantization& step) {
  const float product = step.first * step.second;
  if (forming == Forming::kInFloat) return product / step.output_scale;
  return (forming == Forming::kInDouble ? double{step.first} * step.second : product) /
         double{step.output_scale};
}

// value / 2^shift, with ties upward.
Wide round_up(Wide value, int shift) {
  return shift <= 0 ? value * (Wide{1} << -shift) : (value + (Wide{1} << (shift - 1))) >> shift;
}

Wide round_away(Wide value, int shift) {
  return value < 0 ? -round_up(-value, shift) : round_up(value, shift);
}

Wide in_fixed_point(RoundingRule rule, int64_t accumulator, double multiplier) {
  int exponent = 0;
  int64_t mantissa = std::llround(std::ldexp(std::frexp(multiplier, &exponent), 31));
  if (mantissa == int64_t{1} << 31) {
    mantissa /= 2;
    ++exponent;
  }
  if (exponent < -31) return 0;
  const Wide narrow = std::min<Wide>(round_up(mantissa, 16), rule.is_variant ? 0x8000 : 0x7FFF);
  if (rule.arithmetic == Arithmetic::kMultiplier16)
    return round_up(accumulator * narrow, 15 - exponent);
  if (rule.arithmetic == Arithmetic::kRndnu16)
    return round_up(
        std::clamp<Wide>(round_up(accumulator, -exponent), INT16_MIN, INT16_MAX) * narrow, 15);
  const Wide product = Wide{accumulator} * mantissa;
  if (rule.arithmetic == Arithmetic::kSingle || exponent >= 0)
    return round_up(product, 31 - exponent);
  return round_away(round_up(product, 31), -exponent);
}

}  // namespace

int64_t apply(RoundingRule rule, const Requantization& step) {
  const double multiplier = std::min(multiplier_of(rule.forming, step), kHuge);
  double real = static_cast<double>(step.accumulator) * multiplier;
  if (rule.arithmetic == Arithmetic::kFloat32) {
    real = static_cast<float>(step.accumulator) * static_cast<float>(multiplier);
  } else if (rule.arithmetic != Arithmetic::kFloat64 && std::abs(real) < kHuge) {
    return static_cast<int64_t>(in_fixed_point(rule, step.accumulator, multiplier));
  }
  real = std::clamp(real, -kHuge, kHuge);
  const bool ties_go_to_even = (rule.arithmetic == Arithmetic::kFloat32) != rule.is_variant;
  return ties_go_to_even ? std::llrint(real) : std::llround(real);
}

std::vector<Requantization> steps_behind(std::span<const double> results, float first,
                                         std::span<const float> seconds, float output_scale) {
  // An exact result is the accumulator times the multiplier, to within 2^-51 of itself, and
  // accumulators stay below 2^47. So dividing gives the accumulator back.
  std::vector<Requantization> steps(results.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    steps[i] = {0, first, seconds[i % seconds.size()], output_scale};
    const double multiplier = multiplier_of(Forming::kInDouble, steps[i]);
    if (multiplier > 0) steps[i].accumulator = std::llround(results[i] / multiplier);
  }
  return steps;
}

}  // namespace litecheck::oracle
