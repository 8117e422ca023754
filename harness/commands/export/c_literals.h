#pragma once

#include <litecheck/target.h>

#include <string>

#include "model/tensor.h"

// Values as C99 source, which reads back exactly.
namespace litecheck::harness {

// "static const int8_t NAME[] = {...};", for a numeric type and at least one element.
std::string c_array(std::string_view name, DataType type, ByteSpan bytes);
// "LITECHECK_INT8".
std::string c_type_constant(int32_t type);
std::string c_initializer(const litecheck_params& params);
// On one printable line; and byte for byte.
std::string c_string(std::string_view text);
std::string c_exact_string(std::string_view text);

}  // namespace litecheck::harness
