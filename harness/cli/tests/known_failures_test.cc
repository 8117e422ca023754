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

TEST_F(Known, ARareFaultsEntryGetsCasesOfItsOwnBeforeItIsCalledStale) {
  const std::string run = "check --ops DEPTHWISE_CONV_2D --types int8 --cases 200 --seed 1 " +
                          planted("drops-bias-at-64-by-2");
  ASSERT_EQ(litecheck(run).status, 0);
  folder_.write("known.toml", entry("mismatch", "channels > 31"));
  const CliResult result = litecheck(run + " --known known.toml");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.report["known_failures"][0]["count"], 1);
  EXPECT_EQ(result.report["known_failures"][0]["stale"], false);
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

TEST_F(Known, ACapExcusesSmallErrorsAlone) {
  folder_.write("known.toml", entry("mismatch", "") + "max_error = 2");
  const CliResult small = litecheck(kCheck + planted("nudged"));
  EXPECT_EQ(small.status, 0) << small.out;
  EXPECT_GT(small.report["known"], 10);

  const CliResult large = litecheck(kCheck + planted("nudged ignores-activation"));
  ASSERT_FALSE(large.findings().empty());
  for (const Json& finding : large.findings())
    EXPECT_EQ(shell(finding["replay"].get<std::string>() + " --known known.toml").status, 1);
}

TEST_F(Known, IncludedFilesAreReadOnceFromWhereTheyAreNamed) {
  folder_.write("known.toml", "include = ['lists/a.toml', 'lists/../lists/b.toml']");
  folder_.write("lists/a.toml", "include = ['b.toml', '../known.toml', 'a.toml']");
  folder_.write("lists/b.toml", entry("mismatch", "activation != NONE"));
  const CliResult result = litecheck(kCheck + planted("ignores-activation"));
  EXPECT_EQ(result.status, 0) << result.errors;
  ASSERT_EQ(result.report["known_failures"].size(), 1U);
  EXPECT_EQ(result.report["known_failures"][0]["file"], "lists/b.toml");
  expect_usage_error(kCheck + std::string(" --json lists/a.toml"), "named twice");

  folder_.write("lists/b.toml", "include = 'c.toml'");
  expect_usage_error(kCheck, "lists/b.toml includes lists/c.toml: No such file");
}

TEST(KnownFile, ListsGiveEachOpTypeAndKindThatExists) {
  const auto parse = [](const std::string& ops, const std::string& types, const std::string& rest) {
    return parse_known_file(
        std::format("[[known]]\nop = [{}]\ntype = [{}]\nreason = 'x'\n{}", ops, types, rest));
  };
  const std::string pools = "'L2_POOL_2D', 'MAX_POOL_2D', 'max_pool_2d'";
  EXPECT_EQ(parse(pools, "'float32', 'int8'", "kind = ['crash', 'shape']").value().entries.size(),
            6U);
  EXPECT_THAT(parse(pools, "'int8'", "kind = 'crash'"), FailsWith("L2_POOL_2D has no int8 cases"));
  EXPECT_THAT(parse("'ADD', 'CONV_2D'", "'int8'", "kind = 'crash'\nconditions = 'stride > 1'"),
              FailsWith("ADD int8 has no parameter 'stride'"));
  EXPECT_THAT(parse("'ADD'", "'int8'", "kind = 'crash'\nmax_error = 1"), FailsWith("mismatch"));
  EXPECT_THAT(parse("'ADD'", "'int8', 'float32'", "kind = 'mismatch'\nmax_error = 1"),
              FailsWith("an entry of its own"));
  for (const std::string cap : {"0", "-1", "inf", "nan", "'1'", "true"})
    EXPECT_THAT(parse("'ADD'", "'int8'", "kind = 'mismatch'\nmax_error = " + cap),
                FailsWith("a number above 0"));
  EXPECT_THAT(parse("'ADD'", "'int8'", "include = 'a'"), FailsWith("before the first"));
}

TEST(KnownFile, ReadsWhatPeopleSave) {
  const KnownFailures known =
      parse_known_file(
          "\xef\xbb\xbf# ours\r\n\r\n[[Known]]\r\nOp = 'div'\r\ntype = ['INT8', 'uint8']\r\n"
          "kind = 'Mismatch'\r\nconditions = ['rank > 1', 'Activation = relu']\r\nreason = 'x'")
          .value()
          .entries;
  ASSERT_EQ(known.size(), 2U);
  EXPECT_EQ(known[1].type, DataType::UINT8);
  EXPECT_EQ(to_text(known[1].conditions), "rank > 1 and activation = RELU");
  EXPECT_TRUE(parse_known_file("").value().entries.empty());
}

TEST(KnownFile, AMisspeltKeyCannotWidenAnEntry) {
  EXPECT_THAT(parse_known_file(entry("crash", "") + "condition = 'batch > 1'"),
              FailsWith("unknown key 'condition'"));
  EXPECT_THAT(parse_known_file("[[known]]\nop = 'DIV'"), FailsWith("needs `type"));
  EXPECT_THAT(parse_known_file("[known]\nop = 'DIV'"), FailsWith("[[known]]"));
  EXPECT_THAT(parse_known_file(entry("wrong", "")), FailsWith("use one of mismatch"));
  EXPECT_THAT(parse_known_file("\nop = DIV"), FailsWith("line 2: not valid TOML"));
}

}  // namespace
}  // namespace litecheck::harness
