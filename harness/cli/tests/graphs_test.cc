#include "harness/cli/tests/cli.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;
using Graphs = Cli;

TEST_F(Graphs, PassOnTheBuiltInKernelsAndAreHeldClosely) {
  const CliResult result = litecheck("graphs --graphs 600");
  EXPECT_EQ(result.status, 0) << result.out;
  const Json& graphs = result.report["graphs"];
  EXPECT_EQ(graphs["checked"], 600);
  EXPECT_GE(graphs["sharp_values"].get<double>(), 0.9 * graphs["output_values"].get<double>());
}

TEST_F(Graphs, AFaultOfFusionIsOneSmallFindingThatCanBeListed) {
  const std::string run = "graphs --graphs 300 --types float32 --ops PAD,CONV_2D,MUL,ADD,RELU" +
                          planted("fuses-pad-late");
  const CliResult result = litecheck(run + "--write-known known.toml");
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  const Json& finding = result.findings()[0];
  EXPECT_EQ(finding["ops"], Json({"PAD", "CONV_2D"}));
  EXPECT_THAT(result.out, HasSubstr("PAD feeds CONV_2D"));
  EXPECT_EQ(shell(finding["replay"]).status, 1);
  EXPECT_EQ(litecheck("replay " + finding["reproducer"].get<std::string>()).status, 0);
  EXPECT_EQ(litecheck(run + "--known known.toml").status, 0);
}

TEST_F(Graphs, AFaultThatOneOpShowsAloneIsThatOps) {
  const CliResult result =
      litecheck("graphs --graphs 200 --types int8 --ops DEPTHWISE_CONV_2D,ADD" +
                planted("ignores-activation"));
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  EXPECT_EQ(result.findings()[0]["ops"], Json({"DEPTHWISE_CONV_2D"}));
}

TEST_F(Graphs, ArePartOfCheckUnlessOpsAreNamed) {
  EXPECT_EQ(litecheck("check --types uint8 --cases 3").report["graphs"]["checked"], 15);
  EXPECT_FALSE(litecheck("check --ops ADD --cases 3").report.contains("graphs"));
  EXPECT_EQ(litecheck("check --ops ADD --cases 3 --graphs 5").report["graphs"]["checked"], 5);
}

TEST_F(Graphs, ARunThatJudgesNoneDoesNotPass) {
  const CliResult result = litecheck("graphs --graphs 20 --ops ADD" + planted("lacks-add"));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("PARTLY CHECKED"));
  expect_usage_error("graphs --graphs 0", "--graphs");
}

TEST_F(Graphs, APatternIsCheckedAsItIsRead) {
  folder_.write(
      "known.toml",
      "[[known]]\nop='ADD'\ntype='int8'\nkind='mismatch'\nreason='r'\npattern='PAD into ADD'\n");
  expect_usage_error("graphs --known known.toml", "'PAD into ADD' is no clause");
}

TEST_F(Graphs, PairsFromPublicReportsGetTheirVerdicts) {
  if (data_folder("../failing/reports").empty()) GTEST_SKIP() << kNoData;
  for (const auto& file : std::filesystem::directory_iterator(data_folder("../failing/reports"))) {
    if (file.path().extension() != ".tflite") continue;
    const CliResult result =
        litecheck(std::format("replay '{}' --target recorded --ieee", file.path().string()));
    EXPECT_EQ(result.status, file.path().stem().string().ends_with("_right") ? 0 : 1)
        << file.path() << result.out;
  }
}

}  // namespace
}  // namespace litecheck::harness
