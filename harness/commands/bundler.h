#pragma once

#include <deque>

#include "harness/commands/batch.h"

namespace litecheck::harness {

// Hands out the cases of a batch. Where a target spends most of a small case on building its
// interpreter, it has run several of them in one model by then.
class Bundler {
 public:
  struct Case {
    Result<Trial> trial;
    // Unless it is yet to be run.
    std::optional<TestResult> result{};
  };
  using Filter = std::function<bool(const Trial&)>;

  // Cases that `may_share` turns down are always run alone.
  Bundler(const Batch& batch, Tester& tester, const RunSettings& settings, Filter may_share)
      : batch_(batch), tester_(tester), settings_(settings), may_share_(std::move(may_share)) {}

  // Where cases are run ahead, each position must be the one after the last.
  Case take(uint64_t position);

 private:
  [[nodiscard]] bool runs_ahead_from(uint64_t position) const;
  void run_ahead_from(uint64_t position);
  void run_together(const std::vector<Case*>& members);

  const Batch& batch_;
  Tester& tester_;
  const RunSettings& settings_;
  Filter may_share_;
  std::deque<Case> ahead_;
  // Bundles that came back short, as when the target went down.
  int broken_ = 0;
};

}  // namespace litecheck::harness
