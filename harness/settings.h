#pragma once

#include <filesystem>

#include "harness/known_failures.h"
#include "harness/targets/target_choice.h"

namespace litecheck::harness {

// What every command that runs a target needs.
struct RunSettings {
  TargetChoice target;
  KnownFailures known{};
  // Always so for a built-in target.
  bool refusals_fail = false;
  std::filesystem::path reproducer_folder = "findings";
  Limits limits{};
  // What a replay command needs beside the target and the file, to fail in the same way.
  std::vector<std::string> replay_options{};
};

}  // namespace litecheck::harness
