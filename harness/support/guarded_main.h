#pragma once

#include <cstdio>
#include <exception>

#include "model/result.h"
#include "model/text.h"

namespace litecheck::harness {

// Turns an error, or an exception such as running out of memory, into one line and exit status 2.
template <typename Run>
int guarded_main(const char* program, Run run) noexcept {
  try {
    const Result<int> status = run();
    if (status) return *status;
    std::fprintf(stderr, "%s: %s\n", program, printable_line(status.error()).c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program, error.what());
  }
  return 2;
}

}  // namespace litecheck::harness
