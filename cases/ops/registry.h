#pragma once

#include "cases/spec/op_cases.h"

namespace litecheck::cases {

// In order of name.
std::span<const OpCases> all_ops();
// Null for an op without cases.
const OpCases* find_op(OpCode code);
// Gives a valid operator the version that a converter would. An op without cases keeps its own.
void set_version(Subgraph& graph, size_t operator_index = 0);
// Those that any op has.
TypeSet all_types();

// Names as users type them, in any letter case. An error lists the right ones.
Result<OpCode> supported_op(std::string_view name);
Result<DataType> supported_type(std::string_view name);

}  // namespace litecheck::cases
