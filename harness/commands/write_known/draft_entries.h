#pragma once

#include "harness/judge/finding.h"
#include "harness/triage/known_failures.h"

// From the findings of single operators to the entries that would excuse them.
namespace litecheck::harness {

using CauseFindings = std::vector<const Finding*>;

std::vector<CauseFindings> findings_by_cause(std::span<const Finding> findings,
                                             std::span<const std::vector<size_t>> groups);

struct DraftEntry {
  KnownFailure entry;
  // Its place among the causes.
  size_t cause;
  const Finding* finding;
};

// Whether these entries leave nothing of the finding to fail another run.
bool is_taken_care_of(const Finding& finding, const KnownFailures& known);

// For the findings that `known` does not take care of, and whose conditions are known. Entries that
// have been through a trial come as that has left them.
std::vector<DraftEntry> draft_entries(std::vector<CauseFindings> causes, KnownFailures known);

}  // namespace litecheck::harness
