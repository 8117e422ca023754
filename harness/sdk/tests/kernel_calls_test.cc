#include "plugin_fixture.h"

namespace litecheck::harness {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kPlainKernels = "harness/sdk/tests/plugins/plain_kernels.c";
constexpr const char* kNamedKernels = "harness/sdk/tests/plugins/named_kernels.c";

class KernelCalls : public PluginFixture {
 protected:
  CliResult check(const std::string& options) {
    return litecheck("check --target plugin:plugin.so --jobs 1 " + options);
  }

  // Returns the --target option for it.
  std::string flash(std::string_view plugin, std::string_view flags = "") {
    must_run(
        std::format("arm-none-eabi-gcc {} -O1 -mcpu=cortex-m4 -mfloat-abi=hard -nostartfiles "
                    "--specs=nosys.specs {} -T {} {} {} {} {} -lm -o board.elf",
                    kStrictC, include(), source("harness/device/qemu_board.ld"),
                    source("harness/device/qemu_board.c"),
                    source("harness/device/litecheck_device.c"), source(plugin), flags));
    return " --target 'exec:exec qemu-system-arm -M mps2-an386 -display none -serial none "
           "-monitor none -semihosting -kernel board.elf' ";
  }

  // Runs test.c on plugin.so.
  CliResult run_export(const std::string& options) {
    must_run("litecheck export --level kernel --out test.c " + options);
    must_run(std::format("gcc {} test.c ./plugin.so -lm -o test", kStrictC));
    return shell("./test");
  }

  static std::vector<std::string> kernels_of(const Json& list) {
    std::vector<std::string> names;
    for (const Json& item : list) names.push_back(item.value("kernel", ""));
    return names;
  }
};

TEST_F(KernelCalls, AKernelThatKnowsOnlyItsCallPasses) {
  build(kPlainKernels);
  const CliResult result = check("--cases 40");
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_EQ(result.report["kernels"].size(), 34U);
  for (const Json& kernel : result.report["kernels"]) EXPECT_GT(kernel["checked"], 35) << kernel;
}

TEST_F(KernelCalls, TheyAllReachABoard) {
  const CliResult result = litecheck("check --jobs 1 --cases 4" + flash(kPlainKernels));
  EXPECT_EQ(result.status, 0) << result.out << result.errors;
  EXPECT_EQ(result.report["kernels"].size(), 34U);
}

TEST_F(KernelCalls, TheyAllGoIntoAnExportedTest) {
  build(kPlainKernels);
  const CliResult result = run_export("--target plugin:plugin.so --cases 3 --max-case-bytes 3000");
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_THAT(result.out, HasSubstr("102 passed"));
}

TEST_F(KernelCalls, FaultsInTheirNewOperandsAreFoundReplayedAndExported) {
  for (const auto& [fault, cell, kind] :
       {std::array{"rows-start-on-bytes", "FULLY_CONNECTED --types int4", "mismatch"},
        {"pads-with-zeros", "PAD --types int8", "mismatch"},
        {"never-ages", "SVDF --types int8", "mismatch"},
        {"overruns-state", "SVDF --types float32", "overrun"},
        {"forgets-cells", "UNIDIRECTIONAL_SEQUENCE_LSTM --types int16", "mismatch"}}) {
    SCOPED_TRACE(fault);
    build(kPlainKernels, planting(fault));
    const CliResult result = check(std::format("--cases 6 --no-shrink --ops {}", cell));
    ASSERT_THAT(kinds(result), Contains(kind)) << result.out;
    const Json& finding = result.findings()[0];
    EXPECT_EQ(shell(finding["replay"]).status, 1);
    EXPECT_EQ(
        run_export("--target plugin:plugin.so " + finding["reproducer"].get<std::string>()).status,
        1);
  }
}

// A worker that is sent a file must get the shapes that the case had.
TEST_F(KernelCalls, AnOpenOutputShapeIsFilledIn) {
  build(kPlainKernels);
  const CliResult result = check("--ops PAD --types int8 --cases 5 --where 'open_output = true'");
  EXPECT_EQ(result.report["checked"], 5) << result.out;
}

TEST_F(KernelCalls, AListWithoutNamesGetsTheNewCallsInTheirPlainForms) {
  folder_.write("own.c", std::format(R"(#include "{}/{}"
    static const litecheck_kernel kPlain[] = {{
        {{LITECHECK_CONV_2D, LITECHECK_INT4, convolution}},
        {{LITECHECK_FULLY_CONNECTED, LITECHECK_UINT8, fully_connected}},
        {{LITECHECK_UNIDIRECTIONAL_SEQUENCE_LSTM, LITECHECK_INT8, lstm}}}};
    LITECHECK_KERNELS(kPlain);)",
                                     kSource, kPlainKernels));
  must_run("gcc -DWITHOUT_LIST -shared -fPIC own.c -lm -o plugin.so " + include());
  const CliResult result = check("--cases 20 --ops CONV_2D,UNIDIRECTIONAL_SEQUENCE_LSTM");
  EXPECT_EQ(result.report["checked"], 40) << result.out;
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(
      check("--cases 5 --ops FULLY_CONNECTED --where 'output_type = int16'").report["refused"], 5);
}

class NamedKernels : public KernelCalls {};

TEST_F(NamedKernels, EachGetsCasesThatMeetItsPreconditions) {
  build(kNamedKernels);
  const CliResult result = check("--cases 50 --junit report.xml");
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_THAT(kernels_of(result.report["kernels"]), ElementsAre("relu_any", "relu_x16"));
  for (const Json& kernel : result.report["kernels"]) EXPECT_EQ(kernel["checked"], 50);
  ASSERT_EQ(result.report["cells"].size(), 1U);
  EXPECT_EQ(result.report["cells"][0]["checked"], 100);
  EXPECT_THAT(shell("cat report.xml").out, HasSubstr("float32 relu_x16"));
  EXPECT_EQ(shell("litecheck list --target plugin:plugin.so").out,
            "RELU float32 kernel relu_any\nRELU float32 kernel relu_x16\n");
  EXPECT_THAT(kernels_of(check("--cases 5 --kernel relu_x16").report["kernels"]),
              ElementsAre("relu_x16"));
}

TEST_F(NamedKernels, AFindingNamesTheFunction) {
  build(kNamedKernels, planting("leaks"));
  const CliResult result = check("--cases 20 --html report.html");
  ASSERT_THAT(kernels_of(result.findings()), ElementsAre("relu_x16")) << result.out;
  EXPECT_THAT(result.out, HasSubstr("FAIL  RELU float32 relu_x16"));
  EXPECT_THAT(shell("cat report.html").out, HasSubstr("RELU float32 relu_x16: mismatch"));
  const Json finding = result.findings()[0];
  EXPECT_EQ(finding["input_values"], 16);
  EXPECT_THAT(finding["replay"].get<std::string>(), HasSubstr("--kernel=relu_x16"));
  EXPECT_EQ(shell(finding["replay"]).status, 1);

  const std::string replay =
      "replay --target plugin:plugin.so " + finding["reproducer"].get<std::string>();
  EXPECT_THAT(kernels_of(litecheck(replay).findings()), ElementsAre("relu_x16"));
  EXPECT_EQ(litecheck(replay + " --kernel relu_any").status, 0);
  EXPECT_THAT(kernels_of(litecheck("check --jobs 1 --cases 5 --no-shrink" +
                                   flash(kNamedKernels, planting("leaks")))
                             .findings()),
              ElementsAre("relu_x16"));
}

TEST_F(NamedKernels, AKnownFailureOfOneHidesNoneOfAnother) {
  build(kNamedKernels, planting("leaks"));
  const CliResult before = check("--cases 20 --write-known known.toml");
  const std::string file = before.findings().at(0)["reproducer"];
  EXPECT_EQ(check("--cases 20 --known known.toml").status, 0);
  build(kNamedKernels, planting("both-leak"));
  const CliResult after = check("--cases 20 --known known.toml");
  EXPECT_THAT(kernels_of(after.findings()), ElementsAre("relu_any"));
  folder_.write("before.json", before.report.dump());
  folder_.write("after.json", after.report.dump());
  const CliResult diff = shell("litecheck diff before.json after.json");
  EXPECT_EQ(diff.status, 1);
  EXPECT_THAT(diff.out, HasSubstr("relu_any"));
  EXPECT_THAT(
      kernels_of(
          litecheck("replay --known known.toml --target plugin:plugin.so " + file).findings()),
      ElementsAre("relu_any"));
}

TEST_F(NamedKernels, OneThatNoCaseReachedIsNoPass) {
  build(kNamedKernels, planting("refuses-all"));
  const CliResult refused = check("--cases 5");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.out, HasSubstr("unchecked RELU float32 relu_x16"));
  EXPECT_EQ(run_export("--target plugin:plugin.so --cases 2").status, 2);

  build(kNamedKernels, R"('-DFAST_WHEN="rank = 0 and elements = 2"')");
  const CliResult unmet = check("--cases 1");
  EXPECT_EQ(unmet.status, 2);
  EXPECT_THAT(unmet.out, HasSubstr("relu_x16: no case reached it"));

  build(kNamedKernels);
  const CliResult left_out = check("--cases 5 --where 'rank = 3'");
  EXPECT_EQ(left_out.status, 0);
  EXPECT_THAT(left_out.out, HasSubstr("--where leaves out RELU float32 relu_x16"));
}

TEST_F(NamedKernels, AnExportedTestCallsThoseWhosePreconditionsItKnows) {
  build(kNamedKernels, planting("leaks"));
  const CliResult blind = run_export("--ops RELU --types float32 --cases 3");
  EXPECT_EQ(blind.status, 2);
  EXPECT_THAT(blind.out, HasSubstr("not run relu_x16: its preconditions are new"));
  const CliResult aimed = run_export("--target plugin:plugin.so --cases 3");
  EXPECT_EQ(aimed.status, 1);
  EXPECT_THAT(aimed.out, HasSubstr("on relu_x16: output 0"));
  EXPECT_THAT(aimed.out, Not(HasSubstr("on relu_any")));
}

TEST_F(NamedKernels, BadNamesAndPreconditionsGetTheirReasons) {
  for (const auto& [flag, reason] : {std::pair{R"(-DFAST_WHEN="stride = 1")",
                                               "relu_x16: RELU float32 has no parameter 'stride'"},
                                     {R"(-DFAST_WHEN="rank > 3 and rank < 2")", "no value of rank"},
                                     {R"(-DFAST_NAME="two words")", "is no name"},
                                     {"-DFAST_NAME=NULL", "is no name"},
                                     {R"(-DFAST_NAME="relu_any")", "RELU float32 twice"}}) {
    build(kNamedKernels, std::format("'{}'", flag));
    expect_usage_error("check --target plugin:plugin.so", reason);
  }
  build(kNamedKernels);
  expect_usage_error("check --target plugin:plugin.so --kernel relu", "none named 'relu'");
  expect_usage_error("check --kernel relu --ops RELU", "none named 'relu'");
  expect_usage_error("check --target plugin:plugin.so --kernel relu_x16 --where 'rank = 3'",
                     "leave no case");
}

}  // namespace
}  // namespace litecheck::harness
