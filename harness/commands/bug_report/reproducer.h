#pragma once

#include "harness/commands/bug_report/observation.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

// A program that fails while the target has the fault.
struct Reproducer {
  // The target in words, and its version if it tells one.
  std::string target_title;
  std::string version{};
  std::string file_name;
  std::string language;
  std::string source;
  std::string command;
  // What it takes to run it, in words.
  std::string needs;
};

// Python for a wheel, which is run once to see that it fails; C for a plug-in or a board; and else
// a shell script that replays the case. `plugin_source` is a file to put at the end of the C.
Result<Reproducer> make_reproducer(const Observation& seen, const RunSettings& settings,
                                   const std::optional<std::string>& plugin_source);

}  // namespace litecheck::harness
