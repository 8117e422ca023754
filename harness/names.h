#pragma once

#include <string_view>

#include "model/model.h"
#include "model/result.h"

// Names that users type, in any letter case. An error lists the right ones.
namespace litecheck::harness {

Result<OpCode> supported_op(std::string_view name);
Result<DataType> supported_type(std::string_view name);

}  // namespace litecheck::harness
