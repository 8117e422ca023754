#pragma once

#include <cstdio>

#include "harness/command_line.h"

// The commands that make no findings. Each returns its exit status.
namespace litecheck::harness {

Result<int> show_cases(const CommandLine& line);
Result<int> list_kernels(const CommandLine& line);
Result<int> export_cases(const CommandLine& line);
Result<int> report_rounding(const CommandLine& line);

// Never throws: with a closed pipe on standard output, report files must still be written.
void print(std::FILE* stream, const std::string& text);
void print_error(const std::string& error);

}  // namespace litecheck::harness
