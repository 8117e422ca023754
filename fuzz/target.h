#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cases/generate/case_text.h"
#include "harness/support/fuzz_failure.h"
#include "kernels/kernel.h"
#include "model/case_file.h"

namespace litecheck::fuzz {

struct FuzzTarget {
  std::string_view name;
  size_t max_input_bytes;
  // Returns if all is well.
  void (*run)(ByteSpan input);
  // The model that an input stands for, with data in its inputs, if it stands for one.
  std::optional<Subgraph> (*decode)(ByteSpan input);
  // An input that stands for no model, in words.
  std::string (*describe)(ByteSpan input);
  // Inputs to start from, made from the registries, so that a new op needs no edit here.
  std::vector<Buffer> (*make_seeds)();
};

std::span<const FuzzTarget> all_targets();
// Null for an unknown name.
const FuzzTarget* find_target(std::string_view name);

// The kernels that the targets run. Each fuzzer is linked with one definition of this.
std::span<const kernels::KernelSet> sets_under_test();

using harness::report_failure;

inline void require(bool condition, std::string_view signature) {
  if (!condition) report_failure(signature);
}

}  // namespace litecheck::fuzz
