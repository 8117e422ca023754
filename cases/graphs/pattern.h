#pragma once

#include "model/case_file.h"

// How a graph's operators are joined, in clauses such as "TRANSPOSE feeds both operands of MUL".
namespace litecheck::cases {

std::vector<std::string> pattern_of(const Case& test);

// Clauses as users type them, between commas, in the form that `pattern_of` gives them.
Result<std::vector<std::string>> parse_pattern(std::string_view text);

// Whether each clause is true of it. One that names no operand is true of any.
bool has_pattern(const Case& test, std::span<const std::string> clauses);

}  // namespace litecheck::cases
