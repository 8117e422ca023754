#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/outcome.h"
#include "oracle/tier.h"

namespace litecheck::harness {

// What a case has shown about a target. Only the first is evidence that the target is right.
enum class Verdict : uint8_t {
  kPassed,
  kFailed,
  kRefused,    // It has an answer, and the target gave none, or could not be asked.
  kFellBack,   // The answer is right, but other kernels than those under test gave it.
  kNotJudged,  // There is nothing to hold the answer to, or the run was cut short.
};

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

  // As a signature, it stands for all but the first few of a kind.
  static constexpr std::string_view kAnyOther = "\n";

  [[nodiscard]] bool matches(const Symptom& other) const {
    return kind == other.kind && (signature == other.signature || signature == kAnyOther);
  }
  friend auto operator<=>(const Symptom&, const Symptom&) = default;
};

struct Judgement {
  Verdict verdict;
  // Of a failure or a refusal.
  Symptom symptom{};
  // What went wrong, or why there is no answer or no verdict.
  std::string detail{};
  // False where a fault in rounding could explain it.
  bool is_gross = true;
  // Whether the target's own answer, or its refusal of a case that has none, was looked at.
  bool is_checked = false;
  // Whether it was also compared bit for bit, and if it then failed, with what.
  bool is_compared = false;
  std::vector<Buffer> wanted{};
  // Where values were judged: the largest error, as a share of its bound.
  std::optional<double> error{};

  // Whether the target answered, and rightly.
  [[nodiscard]] bool is_right() const {
    return verdict == Verdict::kPassed || verdict == Verdict::kFellBack;
  }
  [[nodiscard]] bool shows(const Symptom& other) const {
    return (verdict == Verdict::kFailed || verdict == Verdict::kRefused) && other.matches(symptom);
  }
};

struct TestResult {
  Outcome outcome;
  Judgement judgement;
};

}  // namespace litecheck::harness
