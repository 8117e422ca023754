#include "model/option_fields.h"

#include <cstring>

namespace litecheck {
namespace {

const flatbuffers::TypeTable* table_type(schema::BuiltinOptions kind) {
  const flatbuffers::TypeTable& members = *schema::BuiltinOptionsTypeTable();
  for (size_t i = 1; i < members.num_elems; ++i) {
    if (members.values[i] == static_cast<int64_t>(kind)) {
      return members.type_refs[members.type_codes[i].sequence_ref]();
    }
  }
  return nullptr;
}

template <typename T>
void store(uint8_t* field, int32_t value) {
  const auto narrowed = static_cast<T>(value);
  std::memcpy(field, &narrowed, sizeof narrowed);
}

}  // namespace

size_t option_field_count(const schema::BuiltinOptionsUnion& options) {
  const flatbuffers::TypeTable* type = table_type(options.type);
  return type == nullptr || options.value == nullptr ? 0 : type->num_elems;
}

void set_option_field(schema::BuiltinOptionsUnion& options, size_t field, int32_t value) {
  flatbuffers::FlatBufferBuilder builder;
  builder.ForceDefaults(true);
  builder.Finish(options.Pack(builder));
  auto* table = flatbuffers::GetMutableRoot<flatbuffers::Table>(builder.GetBufferPointer());
  uint8_t* address =
      table->GetAddressOf(flatbuffers::FieldIndexToOffset(static_cast<uint16_t>(field)));
  const flatbuffers::TypeCode code = table_type(options.type)->type_codes[field];
  if (address == nullptr || code.is_repeating != 0) return;
  switch (code.base_type) {
    case flatbuffers::ET_BOOL:
      store<bool>(address, value);
      break;
    case flatbuffers::ET_CHAR:
      store<int8_t>(address, value);
      break;
    case flatbuffers::ET_INT:
      store<int32_t>(address, value);
      break;
    case flatbuffers::ET_FLOAT:
      store<float>(address, value);
      break;
    default:
      return;
  }
  const schema::BuiltinOptions kind = options.type;
  options.Reset();
  options.value = schema::BuiltinOptionsUnion::UnPack(table, kind, nullptr);
  options.type = kind;
}

}  // namespace litecheck
