#include "cases/ops/registry.h"

#include <ranges>

#include "cases/spec/half_cases.h"
#include "cases_families.h"
#include "model/half_ops.h"
#include "model/op_index.h"
#include "model/text.h"

namespace litecheck::cases {
namespace {

// As its family has it.
const OpCases& own_row(OpCode code) {
  static const std::vector<OpCases> kRows = rows_of_all_families();
  static const OpIndex<OpCases> kIndex(kRows);
  return *kIndex.find(code);
}

void add_half_cases(OpCases& row) {
  row.draw = [](Choices& choices, Spec& spec) {
    draw_with_half(own_row(spec.op()), choices, spec);
  };
  row.lay_out = [](const Spec& spec) { return lay_out_with_half(own_row(spec.op()), spec); };
  row.describe = [](const Node& node, Spec& spec) {
    describe_with_half(own_row(node.code()), node, spec);
  };
  row.version = [](const Node& node) { return version_with_half(own_row(node.code()), node); };
}

}  // namespace

std::span<const OpCases> all_ops() {
  static const std::vector<OpCases> kOps = [] {
    std::vector<OpCases> rows = sorted_by_op_name(rows_of_all_families());
    for (OpCases& row : rows) {
      if (takes_half(row.code)) add_half_cases(row);
    }
    return rows;
  }();
  return kOps;
}

const OpCases* find_op(OpCode code) {
  static const OpIndex<OpCases> kIndex(all_ops());
  return kIndex.find(code);
}

void set_version(Subgraph& graph, size_t operator_index) {
  Operator& op = graph.operators[operator_index];
  if (const OpCases* row = find_op(op.code)) op.version = row->version({graph, operator_index});
}

TypeSet all_types() {
  return std::ranges::fold_left(std::views::transform(all_ops(), &OpCases::types), TypeSet{},
                                std::bit_or{});
}

Result<OpCode> supported_op(std::string_view name) {
  const std::optional<OpCode> code = parse_op(trimmed(name));
  if (code && find_op(*code) != nullptr) return *code;
  return fail(
      "{} op '{}'; use one of {}", code ? "unsupported" : "unknown", printable_line(name),
      joined(all_ops() | std::views::transform(&OpCases::code) | std::views::transform(op_name),
             ", "));
}

Result<DataType> supported_type(std::string_view name) {
  const std::optional<DataType> type = parse_type(trimmed(name));
  if (type && all_types().contains(*type)) return *type;
  return fail("{} type '{}'; use one of {}", type ? "unsupported" : "unknown", printable_line(name),
              joined(all_types().list() | std::views::transform(type_name), ", "));
}

}  // namespace litecheck::cases
