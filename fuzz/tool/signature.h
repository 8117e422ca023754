#pragma once

#include <string>
#include <vector>

namespace litecheck::fuzz {

// What a failed run of a fuzzer's log says.
struct Diagnosis {
  // "check", "crash", "timeout", "out of memory" or "leak".
  std::string kind;
  // Equal for failures of one cause.
  std::string signature;
  std::string detail;
  // Our own frames, innermost first, each as "function file:line".
  std::vector<std::string> stack;
};

Diagnosis diagnose(std::string_view log);

}  // namespace litecheck::fuzz
