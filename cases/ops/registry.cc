#include "cases/ops/registry.h"

#include <ranges>

#include "cases_families.h"
#include "model/op_index.h"
#include "model/text.h"

namespace litecheck::cases {

std::span<const OpCases> all_ops() {
  static const std::vector<OpCases> kOps = sorted_by_op_name(rows_of_all_families());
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
