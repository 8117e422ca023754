#pragma once

#include "harness/commands/summary.h"

namespace litecheck::harness {

// A run whose cases come one at a time, on one target.
class Session {
 public:
  explicit Session(const RunSettings& settings) : settings_(settings), tester_(settings) {}

  Tester& tester() { return tester_; }
  Report& report() { return report_; }
  [[nodiscard]] bool is_cut_short() const;

  Results::Booking book(const Trial& trial, const TestResult& result);
  // The counts so far.
  Tally& tally_of(OpCode op, DataType type) { return cells_[{op, type}].results.tally; }

  // Whether a new failure should be listed. If not, it has been counted. A corpus can hold any
  // number, so past a cap only the first of each op, type and kind is.
  bool takes_finding(const Trial& trial, const Judgement& judgement);

  // Stops the target.
  Report finish() &&;

 private:
  struct Cell {
    Results results;
    // What `results.passes` points into.
    std::vector<cases::Spec> passed;
    std::set<FailureKind> listed;
  };

  const RunSettings& settings_;
  Tester tester_;
  std::map<std::pair<OpCode, DataType>, Cell> cells_;
  Report report_;
  // Whether some work has been turned away for it.
  mutable bool has_timed_out_ = false;
};

}  // namespace litecheck::harness
