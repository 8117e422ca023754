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

  [[nodiscard]] bool is_matched() const { return rule || peer; }
  [[nodiscard]] bool is_out_of_time() const { return has_spent(1); }
  // Once there are failures, the last part of the time is kept for shrinking them.
  [[nodiscard]] bool has_time_for_cases(bool has_failures) const {
    return !has_spent(has_failures && shrinks ? 0.7 : 1);
  }
  [[nodiscard]] bool has_spent(double share) const {
    return time && std::chrono::steady_clock::now() - start >= share * *time;
  }
};

}  // namespace litecheck::harness
