#pragma once

#include <map>
#include <vector>

#include "cases/generate/coverage.h"
#include "harness/judge/finding.h"
#include "harness/judge/tally.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

struct FailedCase {
  uint64_t index;
  oracle::Tier tier;
  bool is_gross;
  ErrorSize error;
  size_t input_values = 0;
};

// The failures that share a symptom.
struct FailureGroup {
  std::vector<FailedCase> cases;
  // As it was seen, in case it does not happen again.
  TestResult first;
};

// What has happened to some cases of one op and type.
struct Results {
  Tally tally;
  std::map<Symptom, FailureGroup> failures;
  std::map<std::string, Refusal> refusals;
  // By index into the known failures.
  std::map<size_t, uint64_t> known_hits;
  // The first few thousand cases that got a right answer.
  std::vector<uint64_t> passes;
  // Of generated cases that passed.
  cases::PairCoverage coverage;
  // Indexes for which no case was found that meets --where.
  uint64_t unmade = 0;

  // How a case has been counted.
  enum class Booking : uint8_t { kNoFailure, kKnownFailure, kNewFailure };

  Booking book(uint64_t index, const Trial& trial, const TestResult& result,
               const RunSettings& settings);
  void book_pass(uint64_t index);
  // `later` holds later cases.
  void append(const Results& later);

  [[nodiscard]] uint64_t count(FailureKind kind) const;
  [[nodiscard]] uint64_t cases_done() const { return tally.cases + tally.skipped + unmade; }
};

}  // namespace litecheck::harness
