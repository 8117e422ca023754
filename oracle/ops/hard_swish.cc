#include <algorithm>
#include <cmath>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle::hard_swish_ops {
namespace {

// In float, x / 6 + 1/2 cancels near -3, which leaves a few ulps of x.
constexpr double kFloatUlps = 4;
constexpr double kSteepestSlope = 1.5;

RealOutputs evaluate_hard_swish(const Node& node) {
  RealOutput result{real_values(node.input(0))};
  result.errors = magnitudes(result.values);
  // Quantized kernels work in 16-bit fixed point on a scale 128 times finer than the input's. That
  // budget is empirical.
  const bool is_quantized = node.output().is_quantized();
  const double absolute = is_quantized ? step_of(node.input(0)) / 32 : 0;
  const double share = is_quantized ? 0x1p-13 : kFloatUlps * kFloatUlp;
  for (double& error : result.errors) error = absolute + share * error;
  for (double& x : result.values) x *= std::clamp(x / 6 + 0.5, 0.0, 1.0);
  return only(std::move(result));
}

Allowance allow_hard_swish(const Node& node, size_t /*output*/) {
  Allowance allowance{{node.output().is_quantized() ? kHalfStep : kFloatFlush}};
  allowance.standing.extreme_if(step_of(node.input(0)) >= 127 * step_of(node.output()),
                                "an output scale finer than the kernels' own");
  return allowance;
}

std::vector<double> half_errors(const Node& node) {
  std::vector<double> errors = real_values(node.input(0));
  for (double& x : errors)
    x = kFloatUlps * kFloat16.ulp * std::abs(x) + kSteepestSlope * half_conversion_error(x);
  return errors;
}

}  // namespace

std::vector<Rule> rows() {
  return {
      // Minus infinity times 0 has no plain answer.
      {OpCode::HARD_SWISH,
       kOneInput,
       kFloatAndQuantized - TypeSet{DataType::INT16},
       check_elementwise,
       evaluate_hard_swish,
       allow_hard_swish,
       {.takes_nan = true},
       half_errors},
  };
}

}  // namespace litecheck::oracle::hard_swish_ops
