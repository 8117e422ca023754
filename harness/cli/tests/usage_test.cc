#include "harness/cli/tests/cli.h"

namespace litecheck::harness {
namespace {

using Usage = Cli;

TEST_F(Usage, UnknownNamesListTheRightOnes) {
  expect_usage_error("check --ops RELU7", "unknown op 'RELU7'; use one of");
  expect_usage_error("check --ops LSTM", "unsupported op 'LSTM'");
  expect_usage_error("check --types int7", "use one of float32, uint8");
  expect_usage_error("check --tiers odd", "use typical");
  expect_usage_error("check --target gpu", "use reference");
  expect_usage_error("frobnicate", "--help");
  expect_usage_error("", "name a command");
}

TEST_F(Usage, BadNumbersNameTheOption) {
  for (const std::string option : {"--cases 0", "--cases -5", "--cases 1x", "--seed -1", "--jobs 0",
                                   "--shard 3/2", "--shard 1", "--timeout 0", "--timeout nan"}) {
    expect_usage_error("check " + option, option.substr(0, option.find(' ')));
  }
}

TEST_F(Usage, ChoicesThatCannotWorkAreRefused) {
  expect_usage_error("check --ops L2_POOL_2D --types int8", "nothing to check");
  expect_usage_error("check --target recorded", "litecheck replay");
  expect_usage_error("check --target tflm --rounding single", "built-in");
}

TEST_F(Usage, ResultsHaveAPlaceBeforeTheRunStarts) {
  folder_.write("file", "");
  expect_usage_error("check --json file/report.json", "is not a folder");
  expect_usage_error("check --out file", "is not a folder");
  expect_usage_error("check --junit .", "is a folder");
}

TEST_F(Usage, ATargetThatDoesNotStartSaysWhy) {
  expect_usage_error("check --target exec:./no-such-runner", "not found");
  expect_usage_error("check --target 'exec:echo no licence >&2; exit 4'", "status 4: no licence");
  expect_usage_error("check --target 'exec:sleep 60' --startup-timeout 0.2", "no reply");
  const CliResult result = shell("LITECHECK_PYTHON=/no/python litecheck check --target tflm");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, testing::HasSubstr("pip install"));
}

TEST_F(Usage, AnEarlierPassDoesNotOutliveARunThatFailsToStart) {
  folder_.write("old.json", R"({"exit_status": 0})");
  expect_usage_error("check --target nope --json old.json", "unknown target");
  EXPECT_EQ(Json::parse(folder_.read("old.json"))["exit_status"], 2);
}

TEST_F(Usage, AnEarlierPassDoesNotOutliveAUsageError) {
  folder_.write("file", "");
  for (const std::string slip : {"--casse 5", "--jobs 0", "--seed=", "--out file"}) {
    for (const char* name : {"old.json", "old.xml", "old.html"}) folder_.write(name, "earlier");
    EXPECT_EQ(shell("litecheck check --json old.json --junit=old.xml " + slip + " --html old.html")
                  .status,
              2);
    EXPECT_EQ(Json::parse(folder_.read("old.json"))["exit_status"], 2) << slip;
    EXPECT_THAT(folder_.read("old.xml"), testing::HasSubstr("<error"));
    EXPECT_THAT(folder_.read("old.html"), testing::HasSubstr("INCOMPLETE"));
  }
}

TEST_F(Usage, AUsageErrorReplacesNoInput) {
  folder_.write("outer.toml", "include = 'kept'");
  folder_.write("kept", "# mine");
  for (const std::string arguments :
       {"check --known kept --json kept --casse", "check --known=outer.toml --html kept --casse",
        "check --target 'exec:sh kept' --json=kept --casse", "replay kept --junit kept --casse",
        "diff outer.toml --json kept"}) {
    EXPECT_EQ(shell("litecheck " + arguments).status, 2);
    EXPECT_EQ(folder_.read("kept"), "# mine") << arguments;
  }
}

TEST_F(Usage, RoundingAlsoSetsABuiltInPeer) {
  const std::string check =
      "check --ops CONV_2D --types int8 --cases 100 --no-shrink --match reference "
      "--target 'exec:litecheck serve --rounding single'";
  EXPECT_EQ(litecheck(check).status, 1);
  EXPECT_EQ(litecheck(check + " --rounding single").status, 0);
}

TEST_F(Usage, HelpIsNoError) {
  const CliResult result = shell("litecheck check --help");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, testing::HasSubstr("--shard"));
}

}  // namespace
}  // namespace litecheck::harness
