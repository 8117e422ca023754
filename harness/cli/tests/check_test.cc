#include <pugixml.hpp>

#include "harness/cli/tests/cli.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;
using Check = Cli;

constexpr const char* kDepthwise = "check --ops depthwise_conv_2d --types INT8 --cases 600";

TEST_F(Check, TheReferenceIsCleanOnAllFourTiers) {
  for (const std::string rounding : {"double", "single"}) {
    const CliResult result = litecheck("check --tiers all --cases 120 --rounding " + rounding);
    ASSERT_EQ(result.status, 0) << result.out << result.errors;
    EXPECT_EQ(result.report["checked"], 120 * (result.report["cells"].size() + 5));
    for (const Json& count : result.report["tiers"]) EXPECT_GT(count, 300);
    for (const Json& cell : result.report["cells"]) EXPECT_GT(cell["pairs"]["reached"], 0);
    EXPECT_THAT(result.out, HasSubstr("seed 1"));
  }
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "findings"));
}

TEST_F(Check, TheProtocolGivesTheSameCountsAsTheFastPath) {
  const std::string check = "check --tiers all --cases 20";
  EXPECT_EQ(litecheck(check + " --target 'exec:litecheck serve'").report["cells"],
            litecheck(check).report["cells"]);
}

TEST_F(Check, AReportSaysWhatAPassCovered) {
  const Json few =
      litecheck("check --ops MAX_POOL_2D --types int8 --cases 5").report["cells"][0]["pairs"];
  const CliResult many = litecheck(
      "check --target simd --ops MAX_POOL_2D,TANH --types int8 --cases 500 --junit r.xml");
  const Json pairs = many.report["cells"][0]["pairs"];
  EXPECT_EQ(few["reachable"], pairs["reachable"]);
  EXPECT_LT(few["reached"], pairs["reached"]);
  EXPECT_EQ(few["missed"].size() + few["reached"].get<size_t>(), few["reachable"]);
  EXPECT_THAT(many.out, HasSubstr("pairs of feature values"));
  EXPECT_EQ(many.status, 2);
  EXPECT_EQ(many.report["fell_back"], 500);
  EXPECT_EQ(many.report["checked"], 500);
  for (const std::string& report : {many.out, folder_.read("r.xml")})
    EXPECT_THAT(report, HasSubstr("TANH"));
}

TEST_F(Check, TwoFaultsInOneOpAreTwoFindingsThatReplay) {
  const CliResult result =
      litecheck(kDepthwise + planted("ignores-activation same-ignores-dilation"));
  EXPECT_EQ(result.status, 1);
  std::vector<std::string> conditions;
  for (const Json& finding : result.findings()) {
    conditions.push_back(conditions_of(finding));
    EXPECT_EQ(finding["op"], "DEPTHWISE_CONV_2D");
    EXPECT_EQ(finding["kind"], "mismatch");
    EXPECT_LE(finding["input_values"], 6);
    const std::string file = finding["reproducer"];
    EXPECT_EQ(shell(finding["replay"]).status, 1);
    EXPECT_EQ(litecheck("replay --target recorded " + file).status, 1);
    EXPECT_EQ(litecheck("replay " + file).status, 0);
  }
  EXPECT_THAT(conditions,
              testing::UnorderedElementsAre("activation != NONE",
                                            "padding = SAME and dilation_w > 1 and filter_w > 1"));
}

TEST_F(Check, FindingsDoNotDependOnTheNumberOfJobs) {
  const std::string check =
      "check --ops DEPTHWISE_CONV_2D --types int8 --cases 1100" + planted("ignores-activation");
  const Json one = litecheck(check + "--jobs 1").report;
  const Json three = litecheck(check + "--jobs 3").report;
  EXPECT_EQ(one["findings"].size(), 1U);
  EXPECT_EQ(one["findings"], three["findings"]);
  EXPECT_EQ(one["cells"], three["cells"]);
}

TEST_F(Check, ShardsAddUpToTheWholeRun) {
  const auto values = [&](const std::string& more) {
    return litecheck("check --ops RELU --cases 100 " + more).report["values"].get<uint64_t>();
  };
  EXPECT_EQ(values("--shard 1/3") + values("--shard 2/3") + values("--shard 3/3"), values(""));
  EXPECT_EQ(values("--shard 0/3"), values("--shard 3/3"));
  EXPECT_NE(values("--seed 2"), values(""));
}

TEST_F(Check, RefusalsAreCountedByReasonAndFailOnlyOnRequest) {
  const CliResult result = litecheck(kDepthwise + planted("refuse"));
  EXPECT_EQ(result.status, 0);
  const Json& refusals = result.report["cells"][0]["refusals"];
  ASSERT_EQ(refusals.size(), 1U);
  EXPECT_EQ(refusals[0]["count"], result.report["refused"]);
  EXPECT_EQ(result.report["checked"].get<int>() + result.report["refused"].get<int>(), 600);
  EXPECT_THAT(result.out, HasSubstr("no room for"));

  const CliResult strict = litecheck(kDepthwise + planted("refuse") + "--fail-on-refusal");
  ASSERT_EQ(strict.findings().size(), 1U);
  EXPECT_EQ(strict.findings()[0]["kind"], "refused");
  EXPECT_EQ(conditions_of(strict.findings()[0]), "batch > 1");
  EXPECT_EQ(shell(strict.findings()[0]["replay"]).status, 1);
}

TEST_F(Check, ARunThatCheckedNothingFails) {
  const CliResult result =
      litecheck("check --ops MAX_POOL_2D --cases 20" + planted("refuse always"));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("no value was judged"));
}

TEST_F(Check, AnsweringAMalformedCaseIsAFinding) {
  const CliResult result = litecheck(
      "check --ops RELU --types float32 --tiers malformed --cases 20" + planted("never-refuses"));
  EXPECT_EQ(result.status, 1);
  for (const Json& finding : result.findings()) {
    EXPECT_EQ(finding["kind"], "accepted");
    EXPECT_EQ(finding["tier"], "malformed");
    EXPECT_EQ(shell(finding["replay"]).status, 1);
  }
}

TEST_F(Check, RefusingEverythingPassesNoTier) {
  for (const std::string tier : {"malformed", "extreme"}) {
    const std::string check = "check --ops ADD,RELU --types int8 --cases 10 --tiers " + tier;
    EXPECT_EQ(litecheck(check + planted("")).status, 0);
    EXPECT_EQ(litecheck(check + planted("refuse always") + "--allow-unchecked").status, 2);
    const CliResult partly = litecheck(check + planted("lacks-add"));
    EXPECT_EQ(partly.status, 2);
    EXPECT_EQ(partly.report["checked"], 10);
  }
}

TEST_F(Check, TimeIsSpreadOverTheOpsAndNeverPassesWhatItMissed) {
  const CliResult result = litecheck("check --ops ADD,RELU,TANH --types int8 --time 3");
  EXPECT_EQ(result.status, 0);
  EXPECT_GE(result.report["seconds"], 3);
  for (const Json& cell : result.report["cells"]) EXPECT_GT(cell["checked"], 0);

  const std::string few = "check --ops RELU --cases 600";
  EXPECT_EQ(litecheck(few + " --time 600").report["cells"], litecheck(few).report["cells"]);

  const CliResult late = litecheck("check --time 0.05 --target 'exec:sleep 0.1; litecheck serve'");
  EXPECT_EQ(late.status, 2);
  EXPECT_THAT(late.out, HasSubstr("--time ran out"));
}

TEST_F(Check, OutputThatIsLostIsAnError) {
  const std::string check = "check --ops RELU --types int8 --cases 5";
  litecheck(check + planted("wrong always"));
  for (const std::string command : {"show findings", "list", "--version"})
    EXPECT_EQ(shell("{ litecheck " + command + " >/dev/full; }").status, 2) << command;
  const CliResult result = shell("{ litecheck " + check + " --json report.json >/dev/full; }");
  EXPECT_EQ(result.status, 2);
  EXPECT_EQ(result.report["exit_status"], 2);
}

TEST_F(Check, AnInterruptStillWritesTheReport) {
  const CliResult clean = litecheck(kDepthwise + planted("interrupt") + "--jobs 1");
  EXPECT_EQ(clean.status, 130);
  EXPECT_EQ(clean.report["checked"], 299);
  EXPECT_EQ(clean.report["interrupted"], true);

  const CliResult failing =
      litecheck(kDepthwise + planted("interrupt ignores-activation") + "--jobs 1");
  EXPECT_EQ(failing.status, 1);
  ASSERT_EQ(failing.findings().size(), 1U);
  EXPECT_EQ(litecheck("replay --target recorded " +
                      failing.findings()[0]["reproducer"].get<std::string>())
                .status,
            1);
}

TEST_F(Check, ATargetsTextStaysTextInEveryReport) {
  const CliResult result =
      litecheck("check --ops RELU,RELU6 --types int8 --junit report.xml" + planted("abort always"));
  const std::string escaped = R"(\x1b[2J<&>\xff)";
  EXPECT_THAT(result.out, HasSubstr(escaped));
  EXPECT_THAT(result.findings()[0]["log"].get<std::string>(), HasSubstr(escaped));
  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_string(folder_.read("report.xml").c_str()));
  const pugi::xml_node suite = junit.child("testsuites").child("testsuite");
  EXPECT_EQ(suite.attribute("tests").as_int(), 2);
  EXPECT_EQ(suite.attribute("failures").as_int(), 2);
  EXPECT_THAT(suite.child("testcase").child("failure").text().get(), HasSubstr(escaped));
}

}  // namespace
}  // namespace litecheck::harness
