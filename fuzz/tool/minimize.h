#pragma once

#include "fuzz/tool/execute.h"

namespace litecheck::fuzz {

// An input, and the target that fails on it.
struct Reproducer {
  const FuzzTarget* target;
  Buffer bytes;
};

// The smallest input that was seen to fail with the same signature. Where the input stands for a
// model this is a case file, shrunk by its parameters, because choice bytes change their meaning
// when the generator changes. `scratch` is a folder to work in.
Result<Reproducer> minimize(const Fuzzers& fuzzers, const FuzzTarget& target, const fs::path& input,
                            const Diagnosis& diagnosis, const fs::path& scratch);

}  // namespace litecheck::fuzz
