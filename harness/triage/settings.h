#pragma once

#include <filesystem>

#include "harness/targets/target_choice.h"
#include "harness/triage/known_failures.h"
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

  [[nodiscard]] bool is_matched() const { return rule || peer; }
};

}  // namespace litecheck::harness
