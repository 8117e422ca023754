#pragma once

#include "harness/triage/settings.h"

namespace litecheck::harness {

// The time that shrinking one failure may take, from now. Its last part is held in reserve.
class ShrinkBudget {
 public:
  explicit ShrinkBudget(const RunSettings& settings)
      : settings_(settings), limit_(settings.shrink_limit()) {}

  // To be asked before each run.
  bool allows_a_run() {
    const bool is_spent = settings_.is_out_of_time() ||
                          (limit_ && std::chrono::steady_clock::now() - start_ >= share_ * *limit_);
    has_run_out_ |= is_spent;
    return !is_spent;
  }
  void open_reserve() { share_ = 1; }

  // Whether a run has been turned away.
  [[nodiscard]] bool has_run_out() const { return has_run_out_; }
  [[nodiscard]] std::string remark() const {
    return std::format("{} ran out as it was shrunk, so it may need more than this",
                       settings_.is_out_of_time() ? "--time" : "--shrink-time");
  }

 private:
  const RunSettings& settings_;
  std::optional<Seconds> limit_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double share_ = 0.8;
  bool has_run_out_ = false;
};

}  // namespace litecheck::harness
