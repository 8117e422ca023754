#pragma once

#include "harness/judge/judge.h"

namespace litecheck::harness {

struct Refusal {
  // The first of those that differ only in their numbers.
  std::string reason;
  uint64_t count = 0;
};

// What is counted, for a case or summed over many.
struct Tally {
  // Cases that were run, whatever came of it.
  uint64_t cases = 0;
  // Cases that were judged: by their values, or for the other tiers by what the target did.
  uint64_t checked = 0;
  uint64_t values = 0;
  uint64_t saturated = 0;
  // Typical and edge cases that the target refused, and any that it could not be asked.
  uint64_t refused = 0;
  // Cases that the target handed to other kernels, which are not among those checked.
  uint64_t fell_back = 0;
  // Failures that are findings, and those that a known-failures entry describes.
  uint64_t failed = 0;
  uint64_t known = 0;
  // Cases that were not run because they meet the conditions of a crash or hang already seen.
  uint64_t skipped = 0;
  // Cases that were compared bit for bit.
  uint64_t compared = 0;
  // Checked cases, by tier.
  std::array<uint64_t, oracle::kTiers.size()> tiers{};

  // Cases whose values were judged, by their largest error: none, each tenth of the bound, outside.
  std::array<uint64_t, 12> spread{};

  // Leaves `failed`, `known` and `skipped` to the caller.
  void add(const Trial& trial, const TestResult& result);
  Tally& operator+=(const Tally& other);
};

}  // namespace litecheck::harness
