#include "harness/cli/tests/cli.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;
using WriteKnown = Cli;

constexpr const char* kTwoTypes = "check --ops DEPTHWISE_CONV_2D --types int8,uint8 --cases 150 ";

TEST_F(WriteKnown, HoldsForOtherSeedsAndHidesNoOtherFault) {
  const std::string faulty = kTwoTypes + planted("ignores-activation");
  EXPECT_EQ(litecheck(faulty + "--write-known k.toml").status, 1);
  EXPECT_THAT(folder_.read("k.toml"), HasSubstr(R"(type = ["uint8", "int8"])"));
  for (const char* seed : {"2", "3"})
    EXPECT_EQ(litecheck(faulty + "--known k.toml --seed " + seed).status, 0);
  EXPECT_EQ(litecheck(kTwoTypes + planted("ignores-activation same-ignores-dilation") +
                      "--known k.toml --no-shrink")
                .status,
            1);
}

TEST_F(WriteKnown, ReportsAndListsAFaultThatOnlyItsFurtherCasesMeet) {
  const std::string check = "check --ops DEPTHWISE_CONV_2D --types int8 --cases 30" +
                            planted("same-ignores-dilation drops-bias-at-64-by-2");
  const std::string rare = "--where 'channels = 64 and stride_w = 2' ";
  ASSERT_EQ(litecheck(check).findings().size(), 1U);
  const CliResult written = litecheck(check + "--write-known k.toml");
  EXPECT_EQ(written.findings().size(), 2U) << written.out;
  const CliResult later = litecheck(check + rare + "--known k.toml --seed 2");
  EXPECT_EQ(later.status, 0) << later.out << folder_.read("k.toml");
}

TEST_F(WriteKnown, CapsASmallError) {
  const std::string check = "check --ops RELU --types int8 --cases 100";
  litecheck(check + planted("nudged always") + "--write-known k.toml");
  EXPECT_THAT(folder_.read("k.toml"), HasSubstr("max_error = 4"));
  EXPECT_EQ(litecheck(check + planted("nudged always") + "--known k.toml --seed 2").status, 0);
  EXPECT_EQ(litecheck(check + planted("wrong always") + "--known k.toml").status, 1);
}

TEST_F(WriteKnown, KeepsWhatIsThereAndRepeatsNothing) {
  const std::string own =
      "# ours\r\n[[known]]\r\nop = 'ADD'  # see ticket 3\r\ntype = 'int8'\r\nkind = 'crash'\r\n"
      "reason = 'x'";
  folder_.write("k.toml", own);
  const std::string check =
      "check --ops RELU --types int8 --cases 20 --write-known k.toml" + planted("abort always");
  litecheck(check);
  const std::string first = folder_.read("k.toml");
  EXPECT_THAT(first, testing::StartsWith(own + "\r\n\r\n[[known]]\r\nop = \"RELU\""));
  EXPECT_THAT(litecheck(check + "--seed 2").out, HasSubstr("added 0 entries"));
  EXPECT_EQ(litecheck(check + "--known k.toml").findings().size(), 0U);
  EXPECT_EQ(folder_.read("k.toml"), first);
}

TEST_F(WriteKnown, ANewFileIncludesTheOneInUse) {
  folder_.write("base.toml", "");
  EXPECT_EQ(litecheck("check --ops RELU --cases 5 --known base.toml --write-known a/k.toml").status,
            0);
  EXPECT_THAT(folder_.read("a/k.toml"), HasSubstr(R"(include = "../base.toml")"));
}

TEST_F(WriteKnown, WritesNoEntryForWhatItCannotDescribe) {
  const CliResult result = litecheck(
      "check --ops RELU --types int8 --cases 60 --write-known k.toml" + planted("wears-out"));
  EXPECT_THAT(result.out, HasSubstr("no entry for RELU int8 mismatch"));
  EXPECT_THAT(folder_.read("k.toml"), testing::Not(HasSubstr("[[known]]")));
}

TEST_F(WriteKnown, ForestallsACrashThatAnEarlierCaseBringsAbout) {
  const std::string check =
      "check --ops MAX_POOL_2D --types int8 --cases 300" + planted("wrong damages-heap");
  const CliResult first = litecheck(check + "--write-known k.toml");
  EXPECT_EQ(first.report["causes"].size(), 1U) << first.out;
  EXPECT_THAT(folder_.read("k.toml"), HasSubstr(R"("crash")"));
  const CliResult later = litecheck(check + "--known k.toml --seed 2");
  EXPECT_EQ(later.status, 0) << later.out << folder_.read("k.toml");
}

TEST_F(WriteKnown, LeavesAFileOfAnotherKindAlone) {
  folder_.write("notes.txt", "my notes");
  expect_usage_error("check --write-known notes.txt", "not valid TOML");
  EXPECT_EQ(folder_.read("notes.txt"), "my notes");
  expect_usage_error("check --write-known k.toml --json k.toml", "named twice");
  expect_usage_error("check --write-known k.toml --no-shrink", "excludes");
}

}  // namespace
}  // namespace litecheck::harness
