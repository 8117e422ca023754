#include "harness/cli/tests/cli.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;

constexpr const char* kPool = "check --ops MAX_POOL_2D --types float32 ";

struct Misdeed {
  std::string fault;
  std::string kind;
  std::string detail;
};

class Misbehaviour : public Cli, public testing::WithParamInterface<Misdeed> {};

TEST_P(Misbehaviour, IsOneFindingAndTheRunGoesOn) {
  const CliResult result = litecheck(kPool + planted(GetParam().fault) + "--cases 100");
  EXPECT_EQ(result.status, 1);
  EXPECT_GT(result.report["checked"], 60);
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  const Json& finding = result.findings()[0];
  EXPECT_EQ(finding["kind"], GetParam().kind);
  EXPECT_THAT(finding["detail"].get<std::string>(), HasSubstr(GetParam().detail));
  EXPECT_EQ(conditions_of(finding), "batch > 1");
  EXPECT_EQ(finding["input_values"], 2);
  EXPECT_EQ(shell(finding["replay"]).status, 1);
}

INSTANTIATE_TEST_SUITE_P(Planted, Misbehaviour,
                         testing::Values(Misdeed{"abort", "crash", "signal 6"},
                                         Misdeed{"exit", "crash", "status 0"},
                                         Misdeed{"huge-blob", "protocol", "2147483647 bytes"},
                                         Misdeed{"bad-tag", "protocol", "unknown tag 7"},
                                         Misdeed{"flat-shape", "shape", "[2], not [2,1,1,1]"},
                                         Misdeed{"short-output", "shape", "0 bytes, not 8"}),
                         [](const auto& misdeed) {
                           std::string name = misdeed.param.fault;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

using Target = Cli;

TEST_F(Target, ThatHangsIsAFindingAndTheRunGoesOn) {
  const CliResult result = litecheck(kPool + planted("hang") + "--cases 12 --timeout 1");
  EXPECT_GT(result.report["checked"], 0);
  EXPECT_EQ(result.report["cases"].get<int>() + result.report["skipped"].get<int>(), 12);
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  EXPECT_EQ(result.findings()[0]["kind"], "timeout");
  EXPECT_EQ(conditions_of(result.findings()[0]), "batch > 1");
}

TEST_F(Target, ThatCrashesOftenIsCheckedAroundTheCrash) {
  const CliResult result = litecheck(kPool + planted("exit") + "--cases 1500");
  EXPECT_EQ(result.report["failed"], 40);
  EXPECT_GT(result.report["checked"], 1100);
  EXPECT_EQ(result.report["cases"].get<int>() + result.report["skipped"].get<int>(), 1500);
}

TEST_F(Target, ThatCrashesOnEveryCaseIsGivenUpOn) {
  const CliResult result = litecheck(kPool + planted("abort always") + "--cases 1000000000");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.report["cases"], 12);
  EXPECT_EQ(result.report["checked"], 0);
  ASSERT_EQ(result.findings().size(), 1U);
  EXPECT_EQ(result.findings()[0]["input_values"], 1);
  EXPECT_THAT(result.out, HasSubstr("Assertion `batches == 1' failed"));
}

TEST_F(Target, ThatCrashesOnAllOfTheFirstCasesStillGetsItsConditions) {
  // None of this seed's first 12 cases has one channel.
  const CliResult result =
      litecheck(kPool + planted("exit unless-one-channel") + "--cases 200 --seed 3");
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  EXPECT_EQ(result.findings()[0]["count"], 12);
  EXPECT_EQ(conditions_of(result.findings()[0]), "channels > 1");
  EXPECT_GT(result.report["checked"], 0);
}

TEST_F(Target, MayLogOnEitherStream) {
  const CliResult result = litecheck(kPool + planted("chatter") + "--cases 50");
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_EQ(result.report["checked"], 50);
}

TEST_F(Target, ThatFailsOnlyAfterOtherCasesIsStillReported) {
  const CliResult result = litecheck(kPool + planted("wears-out") + "--cases 100");
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  const Json& finding = result.findings()[0];
  EXPECT_EQ(finding["count"], 50);
  EXPECT_THAT(finding["note"].get<std::string>(), HasSubstr("did not fail again"));
  EXPECT_EQ(
      litecheck("replay --target recorded " + finding["reproducer"].get<std::string>()).status, 1);
}

TEST_F(Target, ThatCannotStartAgainKeepsItsFindings) {
  const CliResult result =
      litecheck(kPool + std::string("--jobs 1 --target 'exec:mkdir once && planted_target exit'"));
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.findings().size(), 1U);
  EXPECT_THAT(result.errors, HasSubstr("did not start"));
}

TEST_F(Target, ThatFailsAtExitIsAFinding) {
  const CliResult result = litecheck(
      kPool + std::string("--cases 5 --target 'exec:planted_target; echo leak >&2; exit 23'"));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("exited with status 23: leak"));
}

}  // namespace
}  // namespace litecheck::harness
