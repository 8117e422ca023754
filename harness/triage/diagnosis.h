#pragma once

#include "cases/spec/condition.h"
#include "harness/judge/finding.h"
#include "harness/triage/known_failures.h"

namespace litecheck::harness {

struct Diagnosis {
  // That of its symptom.
  std::string signature;
  // Some of its cases, as they were before shrinking. There is at least one.
  std::vector<cases::Spec> samples;
  // Unset unless they were worked out in full.
  std::optional<cases::Conditions> conditions{};
  // If there are any, each case meets one of these too.
  std::vector<cases::Conditions> alternatives{};

  // Whether the conditions rest on few cases.
  bool is_thin = false;
  // Whether it was tried in a fresh process, and did not fail again.
  bool passes_alone = false;
  // For --write-known: its entries, if they have been tried on further cases, and the failures that
  // they were widened for.
  KnownFailures tried_entries{};
  std::vector<cases::Spec> taken_in{};

  // The conditions, once with each alternative.
  [[nodiscard]] std::vector<cases::Conditions> forms() const {
    std::vector forms(std::max<size_t>(alternatives.size(), 1), conditions.value_or({}));
    for (size_t i = 0; i < alternatives.size(); ++i) forms[i].append_range(alternatives[i]);
    return forms;
  }
};

inline bool is_explained(const Finding& finding) {
  return finding.diagnosis && finding.diagnosis->conditions;
}

inline bool is_firm(const Finding& finding) {
  return is_explained(finding) && !finding.diagnosis->is_thin;
}

}  // namespace litecheck::harness
