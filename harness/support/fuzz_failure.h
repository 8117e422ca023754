#pragma once

#include <cstdlib>
#include <format>

#include "harness/support/console.h"

namespace litecheck::harness {

inline constexpr std::string_view kFailureMark = "litecheck failure: ";

// Ends a fuzzer. Failures with the same signature count as one cause, so it should hold no sizes or
// values.
[[noreturn]] inline void report_failure(std::string_view signature, std::string_view detail = {}) {
  // In fork mode libFuzzer passes on only the lines that have "ERROR:".
  print(stderr, std::format("\nERROR: {}{}\n{}\n", kFailureMark, signature, detail));
  std::abort();
}

}  // namespace litecheck::harness
