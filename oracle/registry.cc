#include "model/op_index.h"
#include "oracle/rule.h"
#include "oracle_families.h"

namespace litecheck::oracle {

std::span<const Rule> all_rules() {
  static const std::vector<Rule> kRules = sorted_by_op_name(rows_of_all_families());
  return kRules;
}

const Rule* find_rule(OpCode code) {
  static const OpIndex<Rule> kIndex(all_rules());
  return kIndex.find(code);
}

DataType type_of(const Node& node) {
  const Rule* rule = find_rule(node.code());
  const Tensor* data = node.optional_input(rule == nullptr ? 0 : rule->operands.data_index());
  if (data != nullptr) return data->type;
  return node.output_count() > 0 ? node.output().type : DataType::FLOAT32;
}

}  // namespace litecheck::oracle
