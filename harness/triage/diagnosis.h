#pragma once

#include "cases/spec/condition.h"
#include "harness/judge/finding.h"

namespace litecheck::harness {

struct Diagnosis {
  // That of its symptom.
  std::string signature;
  // Some of its cases, as they were before shrinking. There is at least one.
  std::vector<cases::Spec> samples;
  // Unset unless they were worked out in full.
  std::optional<cases::Conditions> conditions{};
};

inline bool is_explained(const Finding& finding) {
  return finding.diagnosis && finding.diagnosis->conditions;
}

}  // namespace litecheck::harness
