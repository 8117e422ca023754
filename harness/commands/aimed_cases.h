#pragma once

#include "cases/generate/generator.h"
#include "harness/triage/results.h"
#include "harness/triage/triage.h"

namespace litecheck::harness {

// Further cases of one op and type, on either side of a finding's conditions. Those that fail
// where the conditions say that none does make the next triage widen them.
class AimedCases {
 public:
  // Their indexes lie past those of any run.
  static constexpr uint64_t kFirstIndex = uint64_t{1} << 60;

  // Runs none that it has run before.
  Results run_around(const TriagedFinding& triaged, const cases::Series& series, Tester& tester,
                     const RunSettings& settings);
  // For one that passed or was a new failure.
  [[nodiscard]] Trial case_at(uint64_t index, const oracle::Criteria& criteria) const {
    return oracle::make_trial(kept_[index - kFirstIndex], criteria);
  }

 private:
  void run_aim(cases::Conditions aim, const cases::Series& series, Tester& tester,
               const RunSettings& settings, Results& results);

  std::vector<cases::Conditions> aims_;
  // Each took a search to find.
  std::vector<Subgraph> kept_;
};

}  // namespace litecheck::harness
