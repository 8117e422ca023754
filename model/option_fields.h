#pragma once

#include <cstdint>

#include "schema_generated.h"

// Reaches the fields of any options table by position, so that code which damages options needs no
// edit for a new op.
namespace litecheck {

size_t option_field_count(const schema::BuiltinOptionsUnion& options);

// Narrows `value` to the field's type. Does nothing to a field that is not a scalar.
void set_option_field(schema::BuiltinOptionsUnion& options, size_t field, int32_t value);

}  // namespace litecheck
