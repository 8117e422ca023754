#pragma once

#include "harness/report/report.h"
#include "harness/triage/tester.h"
#include "oracle/graph_trial.h"

namespace litecheck::harness {

// Counts the graphs of a run, and says of each failure whether it is known.
class GraphBook {
 public:
  explicit GraphBook(const RunSettings& settings) : settings_(settings) {}

  void count(const oracle::GraphTrial& graph, const TestResult& result);
  Tally& tally() { return counts_.tally; }
  // A refusal is one where refusals count.
  [[nodiscard]] bool is_failure(const TestResult& result) const;

  // The finding for a failure, unless it is known. With a tester that is the finding of an operator
  // that fails alone, or else of the shrunk graph. `is_listed` may spare an operator's shrinking.
  std::optional<Finding> diagnose(const oracle::GraphTrial& graph, const TestResult& result,
                                  Tester* tester,
                                  const std::function<bool(const Finding&)>& is_listed = {});

  // Once the report has its cells.
  void write_counts(Report& report) const;

 private:
  bool credit(const std::function<bool(const KnownFailure&)>& excuses);

  const RunSettings& settings_;
  GraphReport counts_;
  std::map<std::string, Refusal> refusals_;
  // By index into the known failures.
  std::map<size_t, uint64_t> known_hits_;
};

}  // namespace litecheck::harness
