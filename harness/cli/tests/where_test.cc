#include "harness/cli/tests/cli.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;
using WhereOption = Cli;

constexpr const char* kFewDepthwise = "check --ops DEPTHWISE_CONV_2D --types int8 --cases 60 ";

TEST_F(WhereOption, KeepsARunAwayFromAFault) {
  const std::string check = kFewDepthwise + planted("ignores-activation");
  EXPECT_EQ(litecheck(check + "--no-shrink").status, 1);
  const CliResult result = litecheck(check + "--where 'activation = NONE'");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.report["checked"], 60);
}

TEST_F(WhereOption, AimsAtARareFaultAndShrinksWithinItself) {
  const CliResult result =
      litecheck(kFewDepthwise + planted("drops-bias-at-64-by-2") +
                "--where 'channels = 64 and stride_w = 2' --where 'batch = 3 and elements < 3000'");
  // A search is bounded, and may now and then find nothing.
  EXPECT_GE(result.report["cases"], 55);
  EXPECT_GT(result.report["failed"], 20);
  const std::string file = result.findings().at(0)["reproducer"];
  EXPECT_THAT(shell("litecheck show " + file).out, testing::ContainsRegex(R"(\[3,.*,64\])"));
}

TEST_F(WhereOption, AppliesToTheOpsBeforeAColonAlone) {
  const CliResult result = litecheck(
      "check --ops ADD,DEPTHWISE_CONV_2D --types int8 --cases 60 "
      "--where 'depthwise_conv_2d int8: dilation = 1'" +
      planted("same-ignores-dilation"));
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.report["checked"], 120);
}

TEST_F(WhereOption, LeavesOutAnOpWithoutSuchCasesUnlessItIsNamed) {
  const CliResult result = litecheck("check --types int8 --cases 5 --where 'depth_multiplier = 2'");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.report["cells"].size(), 1U);
  EXPECT_THAT(result.out, HasSubstr("no case that meets --where"));
  EXPECT_EQ(shell("litecheck list --types int8 --where 'depth_multiplier = 2'").out,
            "DEPTHWISE_CONV_2D int8 model\n");

  expect_usage_error("check --ops ADD,CONV_2D --where 'stride = 2'", "no parameter 'stride'");
  expect_usage_error("check --where 'CONV_2D: strid = 2'", "no parameter 'strid'");
  expect_usage_error("check --where 'stride > 2 and stride < 2'", "no value of stride meets");
  expect_usage_error("check --where 'CONV_3: stride = 2'", "unknown op");
  expect_usage_error("check --where ' '", "needs a condition");
  expect_usage_error("check --ops RELU --types float32 --where 'nan_input = true'",
                     "no RELU float32 case was found");
}

}  // namespace
}  // namespace litecheck::harness
