#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace litecheck::harness {

// Never throws: with a closed pipe on standard output, report files must still be written.
void print(std::FILE* stream, std::string_view text);
// As one line on standard error.
void print_error(const std::string& error);

}  // namespace litecheck::harness
