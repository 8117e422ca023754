#include "oracle/binary_steps.h"

#include <cmath>

#include "oracle/binary_bounds.h"
#include "oracle/bounds.h"
#include "oracle/values.h"

namespace litecheck::oracle::binary_ops {
namespace {

// Both operands are first brought to the grid by the same rule, which only Q31 kernels do.
Steps steps_on_grid(RoundingRule rule, const Node& node, int sign) {
  if (!rule.is_q31()) return {};
  const int shift = sum_shift(node);
  const auto common = static_cast<float>(2 * larger_step(node));
  const std::array operands{stretched_operand(node, 0, 1), stretched_operand(node, 1, 1)};
  const auto on_grid = [&](size_t operand, size_t i) {
    return apply(rule, {static_cast<int64_t>(std::ldexp(operands[operand][i], shift)),
                        node.input(operand).scale(), 1, common});
  };
  Steps steps(operands[0].size());
  for (size_t i = 0; i < steps.size(); ++i) {
    steps[i] = {on_grid(0, i) + sign * on_grid(1, i), common, std::ldexp(1.0F, -shift),
                node.output().scale()};
  }
  return steps;
}

}  // namespace

Steps sum_steps(RoundingRule rule, const Node& node, std::span<const double> /*results*/) {
  return steps_on_grid(rule, node, 1);
}

Steps difference_steps(RoundingRule rule, const Node& node, std::span<const double> /*results*/) {
  return steps_on_grid(rule, node, -1);
}

Steps product_steps(RoundingRule /*rule*/, const Node& node, std::span<const double> results) {
  if (narrows(node)) return {};
  return steps_behind(results, node.input(0).scale(), node.input(1).quantization.scales,
                      node.output().scale());
}

Steps prelu_steps(RoundingRule /*rule*/, const Node& node, std::span<const double> results) {
  std::vector<float> slopes;
  slopes.reserve(results.size());
  for (const double input : real_operand(node, 0))
    slopes.push_back(input < 0 ? node.input(1).scale() : 1);
  return steps_behind(results, node.input(0).scale(), slopes, node.output().scale());
}

}  // namespace litecheck::oracle::binary_ops
