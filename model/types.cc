#include "model/types.h"

#include <format>

#include "model/text.h"
#include "model/weight_form.h"

namespace litecheck {

std::string type_name(DataType type) {
  if (type == kHybrid) return "hybrid";
  const std::string_view name = schema::EnumNameDataType(type);
  return name.empty() ? std::format("type {}", static_cast<int>(type)) : lower_case(name);
}

std::optional<DataType> parse_type(std::string_view name) {
  for (const TypeInfo& row : kTypeTable) {
    if (type_name(row.type) == lower_case(name)) return row.type;
  }
  if (type_name(kHybrid) == lower_case(name)) return kHybrid;
  return std::nullopt;
}

std::vector<DataType> TypeSet::list() const {
  std::vector<DataType> types;
  for (const TypeInfo& row : kTypeTable) {
    if (contains(row.type)) types.push_back(row.type);
  }
  if (contains(kHybrid)) types.push_back(kHybrid);
  return types;
}

}  // namespace litecheck
