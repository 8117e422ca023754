#include "harness/triage/known_failures.h"

#include "harness/cli/tests/cli.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;
using Known = Cli;

constexpr const char* kCheck =
    "check --ops DEPTHWISE_CONV_2D --types int8 --cases 400 --known known.toml";

std::string entry(const std::string& kind, const std::string& conditions) {
  return std::format(
      "[[known]]\nop = 'DEPTHWISE_CONV_2D'\ntype = 'int8'\nkind = '{}'\nconditions = {}\n"
      "reason = 'ticket 12'\n",
      kind, conditions.empty() ? "[]" : "'" + conditions + "'");
}

TEST_F(Known, AnEntryHidesOnlyWhatItDescribes) {
  folder_.write("known.toml", entry("mismatch", "activation != NONE"));
  const CliResult hidden = litecheck(kCheck + planted("ignores-activation"));
  EXPECT_EQ(hidden.status, 0);
  EXPECT_GT(hidden.report["known"], 50);
  EXPECT_THAT(hidden.out, HasSubstr("ticket 12"));

  const CliResult other = litecheck(kCheck + planted("ignores-activation same-ignores-dilation"));
  ASSERT_EQ(other.findings().size(), 1U);
  EXPECT_THAT(conditions_of(other.findings()[0]), HasSubstr("dilation_w > 1"));

  folder_.write("known.toml", entry("crash", "activation != NONE"));
  EXPECT_EQ(litecheck(kCheck + planted("ignores-activation")).status, 1);
}

TEST_F(Known, AnEntryThatNoLongerFailsIsReported) {
  folder_.write("known.toml", entry("mismatch", "batch > 1") + entry("mismatch", "batch > 99"));
  const CliResult result = litecheck(kCheck);
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.report["known_failures"][0]["stale"], true);
  EXPECT_EQ(result.report["known_failures"][1]["stale"], false);
  EXPECT_THAT(result.out, HasSubstr("(line 1) no longer fails"));
}

TEST_F(Known, AConditionThatHidesEverythingIsAnError) {
  for (const char* condition : {" ", "input_zero_point != 500", "elements % 4 != 7"}) {
    folder_.write("known.toml", entry("mismatch", condition));
    expect_usage_error(kCheck, "conditions");
  }
}

TEST_F(Known, EntriesThatOverlapAreBothCredited) {
  folder_.write("known.toml",
                entry("mismatch", "activation != NONE") + entry("mismatch", "activation = RELU6"));
  const CliResult result = litecheck(kCheck + planted("ignores-activation"));
  EXPECT_GT(result.report["known_failures"][1]["count"], 0);
}

TEST_F(Known, ACrashEntryThatDescribesTooMuchSkipsLittle) {
  folder_.write("known.toml", entry("crash", ""));
  const CliResult result = litecheck(kCheck + planted("exit"));
  EXPECT_EQ(result.report["known"], 40);
  EXPECT_GT(result.report["checked"], 40);
}

TEST_F(Known, AKnownCrashIsNotRepeatedWithoutEnd) {
  folder_.write("known.toml", entry("crash", "batch > 1"));
  const CliResult result = litecheck(kCheck + planted("exit"));
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.report["known"], 5);
  EXPECT_EQ(result.report["checked"].get<int>() + result.report["skipped"].get<int>(), 395);
}

TEST_F(Known, AFileThatCannotBeUsedStopsTheRun) {
  expect_usage_error(kCheck, "known.toml: No such file");
  folder_.write("known.toml", "\n\n" + entry("mismatch", "strides > 1"));
  expect_usage_error(kCheck,
                     "known.toml: line 3: DEPTHWISE_CONV_2D int8 has no parameter 'strides'");
}

TEST(KnownFile, ReadsWhatPeopleSave) {
  const KnownFailures known =
      parse_known_failures(
          "\xef\xbb\xbf# ours\r\n\r\n[[Known]]\r\nOp = 'div'\r\ntype = ['INT8', 'uint8']\r\n"
          "kind = 'Mismatch'\r\nconditions = ['rank > 1', 'Activation = relu']\r\nreason = 'x'")
          .value();
  ASSERT_EQ(known.size(), 2U);
  EXPECT_EQ(known[1].type, DataType::UINT8);
  EXPECT_EQ(to_text(known[1].conditions), "rank > 1 and activation = RELU");
  EXPECT_TRUE(parse_known_failures("").value().empty());
}

TEST(KnownFile, AMisspeltKeyCannotWidenAnEntry) {
  EXPECT_THAT(parse_known_failures(entry("crash", "") + "condition = 'batch > 1'"),
              FailsWith("unknown key 'condition'"));
  EXPECT_THAT(parse_known_failures("[[known]]\nop = 'DIV'"), FailsWith("needs `type"));
  EXPECT_THAT(parse_known_failures("[known]\nop = 'DIV'"), FailsWith("[[known]]"));
  EXPECT_THAT(parse_known_failures(entry("wrong", "")), FailsWith("use one of mismatch"));
  EXPECT_THAT(parse_known_failures("\nop = DIV"), FailsWith("line 2: not valid TOML"));
}

}  // namespace
}  // namespace litecheck::harness
