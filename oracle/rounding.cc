#include "oracle/rounding.h"

#include "model/sparse.h"
#include "oracle/clamp.h"

namespace litecheck::oracle {

bool requantizes(OpCode op, DataType type) {
  const Rule* rule = find_rule(op);
  return rule != nullptr && rule->requantizer.types.contains(type);
}

bool has_wide_accumulator(const Node& node) {
  const Rule* rule = find_rule(node.code());
  if (rule == nullptr || !rule->traits.sums_products || type_of(node) != DataType::INT16)
    return false;
  const std::optional<size_t> bias = rule->operands.find(Role::kBias);
  return !bias || !node.has_input(*bias) || node.input(*bias).type == DataType::INT64;
}

std::vector<Requantization> requantizations(RoundingRule rule, const Node& node,
                                            const Expectation& expectation) {
  if (!has_one_answer(expectation.tier) || !requantizes(node.code(), type_of(node)) ||
      !holds_codes(node.output().type) || node.output().count() == 0) {
    return {};
  }
  const Rule& row = *find_rule(node.code());
  // Its 16-bit lanes leave room for no wider result, and XNNPACK has it for sums alone.
  const bool is_8_bit_sum = row.traits.sums_products && element_size(node.output().type) == 1;
  if (rule.arithmetic == RoundingRule::Arithmetic::kRndnu16 && !is_8_bit_sum) return {};
  std::vector<double> results = expectation.outputs[0].exact;
  for (double& result : results) result -= expectation.outputs[0].origin;
  return row.requantizer.steps(rule, node, results);
}

std::optional<Expectation> expect_exactly(RoundingRule rule, const Node& node,
                                          const Expectation& expectation) {
  if (has_sparse_weights(node))
    return expect_exactly(rule, only_node(with_dense_weights(node)), expectation);
  const std::vector<Requantization> steps = requantizations(rule, node, expectation);
  if (steps.empty()) return std::nullopt;
  Expectation exact = expectation;
  ExpectedOutput& output = exact.outputs[0];
  for (size_t i = 0; i < steps.size(); ++i) {
    output.exact[i] = output.origin + static_cast<double>(apply(rule, steps[i]));
    output.bounds[i] = 0;
  }
  // A tolerance may have loosened the clamp.
  const Clamp clamp =
      clamp_codes(real_limits(find_rule(node.code())->allow(node, 0)), node.output());
  output.floor = clamp.floor;
  output.ceiling = clamp.ceiling;
  return exact;
}

RoundingRule as_built(RoundingRule rule, const Node& node) {
  if (rule.is_q31() && has_wide_accumulator(node))
    rule.arithmetic = RoundingRule::Arithmetic::kMultiplier16;
  return rule;
}

}  // namespace litecheck::oracle
