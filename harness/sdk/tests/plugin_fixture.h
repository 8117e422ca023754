#pragma once

#include "harness/cli/tests/cli.h"

namespace litecheck::harness {

inline constexpr const char* kSource = LITECHECK_SOURCE_DIR;
inline constexpr const char* kStarter = "docs/starter/plugin.c";
inline constexpr const char* kPlanted = "harness/sdk/tests/plugins/planted_kernels.c";
inline constexpr const char* kRuntime = "harness/sdk/tests/plugins/example_runtime.c";
inline constexpr const char* kStrictC = "-std=c99 -Wall -Wextra -Wconversion -Wpedantic -Werror";

class PluginFixture : public Cli {
 protected:
  // A file of the project, as a shell word.
  static std::string source(std::string_view path) { return std::format("'{}/{}'", kSource, path); }
  static std::string include() { return "-I" + source("kernels/include"); }
  static std::string planting(std::string_view fault) {
    return std::format(" '-DPLANTED_FAULT=\"{}\"' ", fault);
  }

  void must_run(const std::string& command) {
    const CliResult result = shell(command);
    ASSERT_EQ(result.status, 0) << command << '\n' << result.errors;
  }

  // Makes plugin.so, without sanitizers unless `flags` has them.
  void build(std::string_view path, std::string_view flags = "") {
    must_run(std::format("gcc {} -O1 -shared -fPIC {} {} {} -lm -o plugin.so", kStrictC, include(),
                         source(path), flags));
  }

  static std::vector<std::string> kinds(const CliResult& result) {
    std::vector<std::string> all;
    for (const Json& finding : result.findings()) {
      all.push_back(finding.at("kind"));
      for (const Json& other : finding.value("also", Json::array()))
        all.push_back(other.at("kind"));
    }
    return all;
  }
};

struct PlantedFault {
  std::string name;
  std::string kind;
  std::string detail;
  std::string flags{};
};

// Those that show with no more than guard bytes to go by.
inline std::vector<PlantedFault> memory_faults() {
  return {
      {"stores-tail", "overrun", "past the end of the output"},
      {"stores-and-refuses", "overrun", "past the end of the output"},
      {"stores-before", "overrun", "before the start of the output"},
      {"short-scratch", "overrun", "past the end of the scratch"},
      {"drops-tail", "unwritten", "left the output unwritten"},
      {"clamps-input", "changed-input", "wrote to the input"},
      {"stale-scratch", "memory-dependent", "change from call to call"},
      {"clears-output-first", "memory-dependent", "wrong once they move", "-DPLANTED_IN_PLACE=1"},
  };
}

}  // namespace litecheck::harness
