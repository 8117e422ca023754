#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "model/result.h"

namespace litecheck::harness {

// Never throws: with a closed pipe on standard output, report files must still be written.
void print(std::FILE* stream, std::string_view text);
// Whether all that `print` gave to standard output was written, or its reader had had enough.
Status check_standard_output();
// As one line on standard error.
void print_error(const std::string& error);

}  // namespace litecheck::harness
