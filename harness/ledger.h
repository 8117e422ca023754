#pragma once

#include <map>
#include <vector>

#include "cases/coverage.h"
#include "harness/settings.h"

namespace litecheck::harness {

struct FailedCase {
  uint64_t index;
  oracle::Tier tier;
  bool is_gross;
};

// The failures that share a symptom.
struct FailureGroup {
  std::vector<FailedCase> cases;
  // As it was seen, in case it does not happen again.
  Outcome first_outcome;
};

struct Refusal {
  // The first of those that differ only in their numbers.
  std::string reason;
  uint64_t count = 0;
};

// What has happened to some cases of one op and type.
struct Ledger {
  Tally tally;
  std::map<Symptom, FailureGroup> failures;
  std::map<std::string, Refusal> refusals;
  // By index into the known failures.
  std::map<size_t, uint64_t> known_hits;
  // The first few thousand cases that passed.
  std::vector<uint64_t> passes;
  // Of generated cases that passed.
  cases::PairCoverage coverage;

  // Judges the outcome, which must not be kNotRun, and books it.
  void book(uint64_t index, const cases::Trial& trial, Outcome outcome,
            const RunSettings& settings);
  void book_pass(uint64_t index);
  // `later` holds later cases.
  void append(Ledger later);

  [[nodiscard]] uint64_t count(FailureKind kind) const;
};

}  // namespace litecheck::harness
