#include <cmath>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// The activations that are made of straight lines: three clamps, and LEAKY_RELU.
namespace litecheck::oracle::relu_ops {
namespace {

using Steps = std::vector<Requantization>;

double ratio_of(const Node& node) { return step_of(node.input(0)) / step_of(node.output()); }

// The identity: the op's clamp is applied as a fused activation.
RealOutputs evaluate_relu(const Node& node) { return only({real_values(node.input(0))}); }

Allowance allow_relu(const Node& node, size_t /*output*/) {
  Allowance allowance = node.output().is_quantized() ? requantized(std::array{ratio_of(node)})
                                                     : Allowance{{kFloatFlush}};
  allowance.activation = relu_clamp(node.code());
  return allowance;
}

Steps relu_steps(RoundingRule /*rule*/, const Node& node, std::span<const double> results) {
  return steps_behind(results, node.input(0).scale(), std::array{1.0F}, node.output().scale());
}

Rule clamp_row(OpCode code, Activation clamp) {
  return {code,
          kOneInput,
          kFloatAndQuantized,
          check_elementwise,
          evaluate_relu,
          allow_relu,
          {.takes_infinity = true, .may_clamp_infinity = true, .takes_nan = true, .clamp = clamp},
          nullptr,
          {kQuantizedTypes, relu_steps}};
}

float alpha_of(const Node& node) {
  return node.options_or_defaults<schema::LeakyReluOptionsT>().alpha;
}

Result<Inferred> check_leaky(const Node& node) {
  Result<Inferred> inferred = check_elementwise(node);
  LITECHECK_REQUIRE(!inferred || std::isfinite(alpha_of(node)), "alpha is not a finite number");
  return inferred;
}

RealOutputs evaluate_leaky(const Node& node) {
  const double alpha = alpha_of(node);
  std::vector<double> values = real_values(node.input(0));
  for (double& x : values) x = x < 0 ? alpha * x : x;
  return only({std::move(values)});
}

Allowance allow_leaky(const Node& node, size_t /*output*/) {
  const double alpha = alpha_of(node);
  Allowance allowance =
      node.output().is_quantized()
          ? requantized_by_either(ratio_of(node), ratio_of(node) * std::abs(alpha))
          : Allowance{{kFloatFlush * (1 + std::abs(alpha))}, kFloatUlp};
  allowance.standing.edge_if(alpha < 0 || alpha > 1, "an alpha outside 0..1");
  return allowance;
}

std::vector<double> leaky_half_errors(const Node& node) {
  const double alpha = alpha_of(node);
  const double unfit = std::abs(alpha) > kFloat16.largest ? kInfinity : 0;
  std::vector<double> errors = real_values(node.input(0));
  for (double& x : errors) x = x < 0 ? half_product_error(x, alpha) + unfit : 0;
  return errors;
}

Steps leaky_steps(RoundingRule /*rule*/, const Node& node, std::span<const double> results) {
  const float alpha = alpha_of(node);
  // The rules are for positive multipliers. Runtimes put a sign in different places.
  if (alpha < 0) return {};
  std::vector<float> slopes;
  slopes.reserve(results.size());
  for (const double input : real_values(node.input(0))) slopes.push_back(input < 0 ? alpha : 1);
  return steps_behind(results, node.input(0).scale(), slopes, node.output().scale());
}

}  // namespace

std::vector<Rule> rows() {
  return {
      clamp_row(OpCode::RELU, Activation::RELU),
      clamp_row(OpCode::RELU6, Activation::RELU6),
      clamp_row(OpCode::RELU_N1_TO_1, Activation::RELU_N1_TO_1),
      {OpCode::LEAKY_RELU,
       kOneInput,
       kFloatAndQuantized,
       check_leaky,
       evaluate_leaky,
       allow_leaky,
       kTakesAnyFloat,
       leaky_half_errors,
       {kQuantizedTypes, leaky_steps}},
  };
}

}  // namespace litecheck::oracle::relu_ops
