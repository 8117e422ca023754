#pragma once

#include <functional>

#include "cases/generate/generator.h"
#include "cases/shrink/failure_sample.h"
#include "harness/triage/results.h"

namespace litecheck::harness {

// The failures of one op and type that share a symptom.
struct FailureSet {
  const Symptom& symptom;
  const FailureGroup& group;
  std::span<const uint64_t> passes;
  std::function<Trial(uint64_t index)> recreate;
  // Variants stay within these, or have one answer.
  oracle::TierSet tiers;
  bool nothing_passed;
  // That of generated cases.
  std::optional<cases::Series> series{};
  std::vector<cases::Precedent> precedents{};
};

}  // namespace litecheck::harness
