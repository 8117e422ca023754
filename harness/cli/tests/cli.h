#pragma once

#include <nlohmann/json.hpp>

#include "model/test_support.h"

namespace litecheck::harness {

using Json = nlohmann::json;

struct CliResult {
  int status;
  std::string out;
  std::string errors;
  // Null if no report was written.
  Json report;

  [[nodiscard]] const Json& findings() const { return report.at("findings"); }
};

// Runs the real program, as a user would, in a folder of its own.
class Cli : public testing::Test {
 protected:
  // Takes shell words, and adds --json.
  CliResult litecheck(const std::string& arguments);
  // A whole command line, with the built programs on the PATH.
  CliResult shell(const std::string& command);

  // Exit status 2, and one line that has this text.
  void expect_usage_error(const std::string& arguments, const std::string& text);

  static std::string planted(const std::string& faults) {
    return " --target 'exec:exec planted_target " + faults + "' ";
  }

  TemporaryFolder folder_;
};

// For the real wheels, which `./dev test` installs. They get well-formed models only.
class WheelCli : public Cli {
 protected:
  void SetUp() override;
  static std::string python();
};

// The finding's conditions, joined by " and ".
std::string conditions_of(const Json& finding);

}  // namespace litecheck::harness
