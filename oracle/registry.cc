#include "model/half_ops.h"
#include "model/op_index.h"
#include "model/weight_form.h"
#include "oracle/rule.h"
#include "oracle_families.h"

namespace litecheck::oracle {

std::span<const Rule> all_rules() {
  static const std::vector<Rule> kRules = [] {
    std::vector<Rule> rules = sorted_by_op_name(rows_of_all_families());
    for (Rule& rule : rules) {
      if (takes_half(rule.code)) rule.types = rule.types | TypeSet{DataType::FLOAT16};
    }
    return rules;
  }();
  return kRules;
}

const Rule* find_rule(OpCode code) {
  static const OpIndex<Rule> kIndex(all_rules());
  return kIndex.find(code);
}

DataType type_of(const Node& node) {
  const Rule* rule = find_rule(node.code());
  const Tensor* data = node.optional_input(rule == nullptr ? 0 : rule->operands.data_index());
  if (data == nullptr || data->type == DataType::RESOURCE)
    return node.output_count() > 0 ? node.output().type : DataType::FLOAT32;
  if (rule == nullptr || !rule->types.contains(kHybrid)) return data->type;
  // Narrow weights take kernels of their own, so their cases are counted apart.
  for (size_t i = 1; i < node.input_count(); ++i) {
    const bool is_weights =
        rule->operands[i].role == Role::kWeights || (i == 1 && rule->traits.sums_products);
    if (is_weights && node.has_input(i) && has_narrow_weights(*data, node.input(i)))
      return node.input(i).type == DataType::INT4 ? DataType::INT4 : kHybrid;
  }
  return data->type;
}

}  // namespace litecheck::oracle
