#pragma once

#include "fuzz/tool/execute.h"

namespace litecheck::fuzz {

struct ReproPlan {
  Fuzzers fuzzers;
  std::vector<std::string> paths;
  // Null to work it out for each input.
  const FuzzTarget* target;
  fs::path unzip_folder;
  // With many inputs, whether each is shown in full instead of one line for each cause.
  bool shows_each;
};

// Prints the verdicts, and returns the exit status.
Result<int> repro(const ReproPlan& plan);

}  // namespace litecheck::fuzz
