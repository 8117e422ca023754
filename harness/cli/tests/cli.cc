#include "harness/cli/tests/cli.h"

#include <sys/wait.h>

#include <format>

#include "harness/targets/target_choice.h"
#include "model/text.h"

namespace litecheck::harness {

CliResult Cli::shell(const std::string& command) {
  std::filesystem::remove(folder_.path() / "report.json");
  const std::string line = std::format("cd '{}' && PATH='{}':\"$PATH\" && {} >out.txt 2>errors.txt",
                                       folder_.path().string(), LITECHECK_BIN_DIR, command);
  // NOLINTNEXTLINE(bugprone-command-processor): the line is our own.
  const int status = std::system(line.c_str());
  const std::string report = folder_.read("report.json");
  return {WEXITSTATUS(status), folder_.read("out.txt"), folder_.read("errors.txt"),
          report.empty() ? Json() : Json::parse(report)};
}

CliResult Cli::litecheck(const std::string& arguments) {
  return shell("litecheck " + arguments + " --json report.json");
}

void Cli::expect_usage_error(const std::string& arguments, const std::string& text) {
  const CliResult result = shell("litecheck " + arguments);
  EXPECT_EQ(result.status, 2) << arguments;
  EXPECT_THAT(result.errors, testing::HasSubstr(text));
  EXPECT_EQ(std::ranges::count(result.errors, '\n'), 1) << result.errors;
}

std::string WheelCli::python() { return choose_target("tflm", {}, {}).value().command[0]; }

void WheelCli::SetUp() {
  if (!std::filesystem::exists(python()))
    GTEST_SKIP() << "`./dev test` installs the runtimes, or set LITECHECK_PYTHON";
}

std::string conditions_of(const Json& finding) {
  return joined(finding.at("conditions").get<std::vector<std::string>>(), " and ");
}

}  // namespace litecheck::harness
