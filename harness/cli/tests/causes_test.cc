#include <set>

#include "harness/cli/tests/cli.h"
#include "model/text.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;
using Causes = Cli;

TEST_F(Causes, JoinTypesAndKeepTwoFaultsApart) {
  const CliResult result =
      litecheck("check --ops DEPTHWISE_CONV_2D --types float32,int8 --cases 300 --html r.html" +
                planted("ignores-activation same-ignores-dilation"));
  ASSERT_EQ(result.report["causes"].size(), 2U) << result.out;
  for (const Json& cause : result.report["causes"]) {
    ASSERT_EQ(cause["findings"].size(), 2U);
    const Json& first = result.findings()[cause["findings"][0].get<size_t>()];
    const Json& second = result.findings()[cause["findings"][1].get<size_t>()];
    EXPECT_EQ(conditions_of(first).contains("dilation"),
              conditions_of(second).contains("dilation"));
    EXPECT_EQ(cause["count"], first["count"].get<int>() + second["count"].get<int>());
    EXPECT_EQ(cause["cases"], 600);
    for (const std::string& report : {result.out, folder_.read("r.html")})
      EXPECT_THAT(report, HasSubstr(cause["summary"].get<std::string>()));
  }
  EXPECT_THAT(result.out, HasSubstr("FAILED with 4 findings of 2 causes"));
}

TEST_F(Causes, TwoKindsOfHarmFromOneFaultAreOneFinding) {
  const std::string check = "check --ops MAX_POOL_2D --types int8 --cases 300 --junit r.xml" +
                            planted("wrong damages-heap");
  const CliResult result = litecheck(check);
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  const Json& finding = result.findings()[0];
  const Json& other = finding.at("also").at(0);
  EXPECT_EQ(finding["kind"], "mismatch");
  EXPECT_EQ(other["kind"], "crash");
  EXPECT_EQ(finding["count"].get<int>() + other["count"].get<int>(), result.report["failed"]);
  EXPECT_EQ(result.report["causes"][0]["findings"], Json{0});
  EXPECT_EQ(result.report["causes"][0]["severity"], "breakdown");
  EXPECT_THAT(result.out, HasSubstr("also as     crash in "));
  EXPECT_THAT(result.out, HasSubstr("FAILED with 1 finding:"));
  EXPECT_THAT(folder_.read("r.xml"), HasSubstr(other["reproducer"].get<std::string>()));

  folder_.write("both.json", result.report.dump());
  Json without = result.report;
  without["findings"][0].erase("also");
  folder_.write("one.json", without.dump());
  EXPECT_EQ(litecheck("diff one.json both.json").report["new"].at(0)["kind"], "crash");
}

TEST_F(Causes, OneAssertionIsOneCauseInAnyOp) {
  const std::string check = "check --ops ADD,RELU --types int8 --cases 5 --no-shrink";
  EXPECT_EQ(litecheck(check + planted("abort always")).report["causes"].size(), 1U);
  EXPECT_EQ(litecheck(check + planted("exit always")).report["causes"].size(), 2U);
}

TEST_F(Causes, TwoOpsThatOnlyNeedSeveralValuesAreNotJoined) {
  const CliResult result =
      litecheck("check --ops RELU,NEG --types int8 --cases 200" + planted("swaps-ends"));
  ASSERT_EQ(result.findings().size(), 2U) << result.out;
  EXPECT_THAT(conditions_of(result.findings()[0]), HasSubstr("elements > 1"));
  EXPECT_EQ(result.report["causes"].size(), 2U);
}

TEST_F(Causes, ComeWorstFirstWithTheSizeOfTheirError) {
  const CliResult result = litecheck(
      "check --ops AVERAGE_POOL_2D,DEPTHWISE_CONV_2D --types int8 --cases 100 --no-shrink" +
      planted("nudged ignores-activation"));
  const Json& causes = result.report["causes"];
  ASSERT_EQ(causes.size(), 2U);
  EXPECT_EQ(causes[0]["severity"], "far");
  EXPECT_EQ(causes[0]["findings"], Json{1});
  EXPECT_EQ(causes[1]["severity"], "near");
  EXPECT_EQ(causes[1]["error_steps"], 2);
  EXPECT_THAT(result.out, HasSubstr("cause 2 of 2: values out by up to 2 steps, in "));
  EXPECT_THAT(result.findings()[0]["note"].get<std::string>(), HasSubstr("--no-shrink"));
}

TEST_F(Causes, TheTerminalStaysShortOverAllOps) {
  const std::string check = "check --cases 3 --jobs 1" + planted("refuse always");
  const CliResult brief = litecheck(check);
  EXPECT_LT(split_lines(brief.out).size(), 20U) << brief.out;
  EXPECT_THAT(brief.out, HasSubstr(": no room for # batches"));
  EXPECT_THAT(litecheck(check + "--verbose").out, HasSubstr("\nTRANSPOSE_CONV "));
}

TEST_F(Causes, ManyCausesStillFitAScreen) {
  const CliResult result = litecheck(
      "check --types int8 --cases 2 --graphs 0 --jobs 1 --no-shrink" + planted("wrong always"));
  ASSERT_GT(result.report["causes"].size(), 20U);
  EXPECT_LE(split_lines(result.out).size(), 55U) << result.out;
}

using Diff = Cli;

TEST_F(Diff, TellsNewFromFixedAndFromNotChecked) {
  const std::string check = "litecheck check --ops DEPTHWISE_CONV_2D --types int8 --cases 200 ";
  shell(check + "--json a.json" + planted("ignores-activation"));
  shell(check + "--json b.json" + planted("same-ignores-dilation"));
  shell(check + "--json unshrunk.json --no-shrink" + planted("ignores-activation"));
  shell(check + "--json refused.json" + planted("refuse always"));
  shell(check + "--json clean.json");
  const auto expect = [&](const std::string& files, int status, const std::set<std::string>& keys) {
    const CliResult result = litecheck("diff " + files);
    EXPECT_EQ(result.status, status) << files;
    for (const char* key : {"new", "lost", "changed", "fixed", "known", "unchecked"})
      EXPECT_EQ(result.report.at(key).size(), keys.count(key)) << files << ' ' << result.out;
  };
  expect("a.json a.json", 0, {});
  expect("a.json b.json", 1, {"new", "fixed"});
  expect("a.json clean.json", 0, {"fixed"});
  expect("a.json unshrunk.json", 0, {"changed"});
  expect("a.json refused.json", 1, {"lost", "unchecked"});

  shell("litecheck check --target nope --json error.json");
  expect("a.json error.json", 2, {"unchecked"});
  folder_.write("other.json", R"({"findings": 3})");
  expect_usage_error("diff a.json other.json", "other.json: not a report");
  expect_usage_error("diff a.json b.json --json b.json", "named twice");
}

}  // namespace
}  // namespace litecheck::harness
