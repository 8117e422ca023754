#pragma once

#include "harness/commands/case_loader.h"
#include "harness/judge/verdict.h"
#include "harness/targets/declaration.h"

namespace litecheck::harness {

// A case file, and how a target has just failed on it.
struct Observation {
  // Its expectation allows only the bits that were asked for, if any were.
  LoadedCase loaded;
  TestResult result;
  Declaration declaration;

  [[nodiscard]] FailureKind kind() const { return result.judgement.symptom.kind; }
  [[nodiscard]] bool has_wrong_values() const {
    return kind() == FailureKind::kMismatch || kind() == FailureKind::kInexact;
  }
};

}  // namespace litecheck::harness
