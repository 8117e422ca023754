#include "harness/names.h"

#include <fmt/format.h>

#include "cases/op_cases.h"
#include "model/text.h"

namespace litecheck::harness {

Result<OpCode> supported_op(std::string_view name) {
  const std::optional<OpCode> code = parse_op(trimmed(name));
  if (code && cases::find_op(*code) != nullptr) return *code;
  std::vector<std::string> names;
  for (const cases::OpCases& op : cases::all_ops()) names.push_back(op_name(op.code));
  return fail("{} op '{}'; use one of {}", code ? "unsupported" : "unknown", printable_line(name),
              fmt::join(names, ", "));
}

Result<DataType> supported_type(std::string_view name) {
  const std::optional<DataType> type = parse_type(trimmed(name));
  if (type && std::ranges::count(cases::kAllTypes, *type) != 0) return *type;
  std::vector<std::string> names;
  std::ranges::transform(cases::kAllTypes, std::back_inserter(names), type_name);
  return fail("{} type '{}'; use one of {}", type ? "unsupported" : "unknown", printable_line(name),
              fmt::join(names, ", "));
}

}  // namespace litecheck::harness
