#pragma once

#include <array>
#include <optional>
#include <string>

#include "cases/build.h"
#include "harness/targets/outcome.h"

namespace litecheck::harness {

enum class FailureKind : uint8_t {
  kMismatch,  // A value outside its interval.
  kShape,     // Outputs of the wrong number, shape or size.
  kCrash,
  kTimeout,
  kProtocol,    // A garbled reply.
  kRefused,     // A valid case, where refusals count as failures.
  kWholeModel,  // A model whose layers are each right, but which is not.
  kAccepted,    // A malformed case that was answered.
  kInexact,     // Inside its interval, but not what --match asks for.
  kOverrun,     // An access outside its buffers.
  kUnwritten,
  kChangedInput,
  kMemoryDependent,
};
inline constexpr std::array<std::string_view, 13> kFailureKindNames{
    "mismatch",  "shape",         "crash",           "timeout", "protocol",
    "refused",   "whole-model",   "accepted",        "inexact", "overrun",
    "unwritten", "changed-input", "memory-dependent"};

inline std::string_view kind_name(FailureKind kind) {
  return kFailureKindNames[static_cast<size_t>(kind)];
}

// Whether the target has to be started again after it.
inline bool takes_target_down(FailureKind kind) {
  return kind == FailureKind::kCrash || kind == FailureKind::kTimeout ||
         kind == FailureKind::kProtocol || kind == FailureKind::kOverrun;
}

// Failures with different symptoms are never one finding.
struct Symptom {
  FailureKind kind;
  // The part of the message or the log that does not change from case to case.
  std::string signature{};

  friend auto operator<=>(const Symptom&, const Symptom&) = default;
};

struct Failure {
  Symptom symptom;
  std::string detail;
  // False where a fault in rounding could explain it.
  bool is_gross = true;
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
  // The former alone.
  uint64_t unanswered = 0;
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

  Tally& operator+=(const Tally& other);
};

struct Assessment {
  // Leaves `failed` and `known` to the caller.
  Tally tally;
  // A refusal of a valid case is given here too; the caller decides whether it counts.
  std::optional<Failure> failure{};
};

// The outcome must not be kNotRun.
Assessment assess(const cases::Trial& trial, const Outcome& outcome);

}  // namespace litecheck::harness
