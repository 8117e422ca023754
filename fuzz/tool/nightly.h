#pragma once

#include "fuzz/tool/report.h"

namespace litecheck::fuzz {

struct NightlyPlan {
  Fuzzers fuzzers;
  std::vector<const FuzzTarget*> targets;
  // Of fuzzing, over all targets.
  int seconds;
  size_t jobs;
  fs::path tracked_corpus;
  fs::path dictionary;
  // Holds the working corpus, and each failing input from the moment that it is found. So a run
  // that is killed loses neither, and the next one reports what it found.
  fs::path work;
  // For the reproducers.
  fs::path out;
  // Whether inputs with new edges are added to the tracked corpus.
  bool promotes;
  // A replay command up to its input.
  std::string repro_command;
};

// Returns the exit status. `publish` writes and prints the report, and may add errors to it. Only
// when it has returned do the failures count as reported.
Result<int> run_nightly(const NightlyPlan& plan, const std::function<void(FuzzReport&)>& publish);

// The files that a run reads, or keeps for a later one.
std::vector<std::string> inputs_of(const NightlyPlan& plan);

}  // namespace litecheck::fuzz
