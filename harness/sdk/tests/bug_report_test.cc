#include "plugin_fixture.h"

namespace litecheck::harness {
namespace {

using PluginBugReport = PluginFixture;

TEST_F(PluginBugReport, HoldsACTestThatFailsUntilTheKernelIsMended) {
  build(kPlanted, planting("leaky"));
  const CliResult found = litecheck("check --target plugin:plugin.so --ops RELU --cases 50");
  must_run(std::format("litecheck bug-report {} --target plugin:plugin.so --embed {} --out bug.md",
                       found.findings().at(0)["reproducer"].get<std::string>(), source(kPlanted)));
  const std::string report = folder_.read("bug.md");
  const size_t start = report.find('\n', report.find("```c\n"));
  folder_.write("reproducer.c", report.substr(start, report.rfind("```") - start));
  for (const auto& [fault, status] : {std::pair("leaky", 1), {"none", 0}}) {
    must_run("cc -std=c99 reproducer.c -lm" + planting(fault));
    EXPECT_EQ(shell("./a.out").status, status) << fault;
  }
}

}  // namespace
}  // namespace litecheck::harness
