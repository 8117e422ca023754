#pragma once

#include <set>

#include "harness/judge/finding.h"
#include "harness/support/progress.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

// What a run says while it lasts: its progress, and on a slow target its pace and the first finding
// of each op and kind. Any thread may call it.
class Commentary {
 public:
  explicit Commentary(const RunSettings& settings) : settings_(settings) {}

  // Says how the run is fitted to a slow target. `in_full` is the option that runs all of it.
  void introduce(std::string_view in_full);

  // Adds the time left, which without a limit is estimated from the share that is `done`.
  void show_progress(std::string text, double done = 0);
  void show_failure(OpCode op, DataType type, const Judgement& judgement);
  void show_finding(const Finding& finding);
  void show_shrunk(const Finding& finding);

 private:
  void show_once(std::string_view label, OpCode op, DataType type, FailureKind kind,
                 std::string_view text);

  const RunSettings& settings_;
  Progress progress_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::set<std::tuple<std::string_view, OpCode, FailureKind>> shown_;
};

}  // namespace litecheck::harness
