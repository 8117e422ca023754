#pragma once

#include <filesystem>

#include "harness/targets/target_choice.h"
#include "harness/triage/known_failures.h"
#include "harness/triage/where.h"
#include "oracle/rounding.h"

namespace litecheck::harness {

// What every command that runs a target needs.
struct RunSettings {
  TargetChoice target;
  // What --match holds it to, if anything: one of the two.
  std::optional<oracle::RoundingRule> rule{};
  std::optional<TargetChoice> peer{};
  oracle::Criteria criteria{};
  KnownFailures known{};
  // Always so for a built-in target.
  bool refusals_fail = false;
  std::filesystem::path reproducer_folder = "findings";
  Limits limits{};
  // What a replay command needs beside the target and the file, to fail in the same way.
  std::vector<std::string> replay_options{};
  // For generated cases.
  Where where{};
  bool shrinks = true;
  // Whether conditions go into a known-failures file, and so are worth more tests.
  bool writes_known = false;
  // What --time allows, from `start` on.
  std::optional<Seconds> time{};
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  // Stands in for --time, in a run of the default size, once the target has proved slow.
  std::optional<Seconds> time_if_slow{};
  // The rest of the time is kept for a later part of the run.
  double share_of_time = 1;
  // For each failure.
  std::optional<Seconds> shrink_time{};
  // Shared by all copies of the settings.
  std::shared_ptr<Pace> pace = std::make_shared<Pace>(Speed::kFast);

  [[nodiscard]] bool is_matched() const { return rule || peer; }
  [[nodiscard]] bool is_fitted() const { return time_if_slow && pace->is_slow(); }
  [[nodiscard]] std::optional<Seconds> time_limit() const {
    return is_fitted() ? time_if_slow : time;
  }
  // Until this share of the limit is spent.
  [[nodiscard]] std::optional<Seconds> time_left(double share = 1) const {
    return time_limit().transform([&](Seconds limit) {
      return std::max<Seconds>(start + share * limit - std::chrono::steady_clock::now(), {});
    });
  }
  [[nodiscard]] bool is_out_of_time() const { return has_spent(1); }
  // Once there are failures, the last part of the time is kept for shrinking them.
  [[nodiscard]] bool has_time_for_cases(bool has_failures) const {
    return !has_spent(has_failures && shrinks ? 0.7 : 1);
  }
  [[nodiscard]] bool has_spent(double share) const {
    return time_left(share * share_of_time) == Seconds{0};
  }
  [[nodiscard]] Seconds slow_case_time() const {
    return std::max(pace->case_time(), Pace::kSlowCase);
  }
  // On a slow target no failure gets more than a third of the time left, as others may follow.
  [[nodiscard]] std::optional<Seconds> shrink_limit() const {
    if (!pace->is_slow()) return shrink_time;
    return std::min(shrink_time.value_or(Seconds{30}),
                    time_left(share_of_time).value_or(Seconds::max()) / 3);
  }
};

}  // namespace litecheck::harness
