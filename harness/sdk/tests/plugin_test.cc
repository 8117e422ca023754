#include "model/case_file.h"
#include "plugin_fixture.h"

namespace litecheck::harness {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class Plugins : public PluginFixture {
 protected:
  CliResult check(const std::string& options = "", int cases = 200) {
    return litecheck(
        std::format("check --target plugin:plugin.so --cases {} --jobs 1 {}", cases, options));
  }

  void write_plugin(const std::string& body) {
    folder_.write("own.c", "#include <litecheck/target.h>\n" + body);
    must_run("gcc -shared -fPIC own.c -o plugin.so " + include());
  }
  void write_kernels(const std::string& list) {
    write_plugin(
        "static const char* run(const litecheck_params* p, const litecheck_buffers* b) { return 0; "
        "}\n"
        "static const litecheck_kernel kKernels[] = {" +
        list + "};\nLITECHECK_KERNELS(kKernels);");
  }
};

TEST_F(Plugins, TheStarterPassesAtKernelLevel) {
  build(kStarter);
  const CliResult result = check("--tiers typical,edge,malformed");
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_EQ(result.report["level"], "kernel");
  EXPECT_EQ(result.report["checked"], 200);
  EXPECT_EQ(result.report["tiers"]["malformed"], 0);
  EXPECT_THAT(result.out, HasSubstr("set-up code was not tested"));
  EXPECT_EQ(shell("litecheck list --target plugin:plugin.so").out,
            "DEPTHWISE_CONV_2D int8 kernel\n");
  expect_usage_error("check --target plugin:plugin.so --ops RELU", "no kernel for those ops");
  expect_usage_error("check --target plugin:plugin.so --tiers malformed", "only valid calls");
}

TEST_F(Plugins, XnnpackPasses) {
  build("harness/adapters/xnnpack.c", "-lXNNPACK");
  const CliResult result = check();
  EXPECT_EQ(result.status, 0) << result.out;
  ASSERT_EQ(result.report["cells"].size(), 6U);
  for (const Json& cell : result.report["cells"]) EXPECT_GT(cell["checked"], 100) << cell;
}

TEST_F(Plugins, EachMemoryFaultIsItsOwnKindAndReplays) {
  std::vector<PlantedFault> faults = memory_faults();
  faults.push_back({"loads-tail", "overrun", "past the end of the input"});
  for (const PlantedFault& fault : faults) {
    SCOPED_TRACE(fault.name);
    build(kPlanted, planting(fault.name) + fault.flags);
    const CliResult result = check("", 40);
    ASSERT_THAT(kinds(result), Contains(fault.kind)) << result.out;
    EXPECT_THAT(kinds(result), Each(fault.kind)) << result.out;
    const Json finding = result.findings()[0];
    EXPECT_THAT(finding["detail"].get<std::string>(), HasSubstr(fault.detail));
    EXPECT_LE(finding["input_values"], 4);
    EXPECT_THAT(kinds(shell(finding["replay"].get<std::string>() + " --json report.json")),
                ElementsAre(fault.kind));
  }
}

TEST_F(Plugins, UnderAsanAStrayReadComesWithItsStack) {
  // With the compiler that built litecheck, whose runtime it then shares.
  must_run(std::format("{} -g -fsanitize=address -shared -fPIC {} {} {} -o plugin.so", "gcc",
                       include(), source(kPlanted), planting("aligned-load")));
  const CliResult result = check("", 12);
  ASSERT_THAT(kinds(result), Contains("overrun")) << result.out;
  EXPECT_THAT(result.out, HasSubstr("before the start of the input: a read"));
  EXPECT_THAT(result.out, HasSubstr("planted_kernels.c:"));
}

TEST_F(Plugins, AReportThatUbsanWouldGoOnFromIsAFinding) {
  must_run(std::format("{} -fsanitize=undefined -shared -fPIC {} {} {} -o plugin.so", "gcc",
                       include(), source(kPlanted), planting("overflows")));
  const CliResult result = check("", 2);
  EXPECT_THAT(kinds(result), Contains("crash"));
  EXPECT_THAT(result.out, HasSubstr("signed integer overflow"));
}

TEST_F(Plugins, RefusingEverythingIsNoPassWhateverTheTiers) {
  build(kRuntime);
  const CliResult result = check("--ops TANH --tiers all", 30);
  EXPECT_GT(result.report["tiers"]["malformed"], 0);
  EXPECT_EQ(result.status, 2);
  must_run("litecheck export --ops TANH --tiers all --out test.c");
  must_run("gcc test.c ./plugin.so -lm -o test");
  EXPECT_EQ(shell("./test").status, 2);
}

TEST_F(Plugins, AnExportedTestNeedsAPassInEachNamedOp) {
  build(kPlanted);
  for (const auto& [ops, status] : {std::pair{"RELU", 0}, {"RELU,ADD", 2}, {"RELU,RELU6", 2}}) {
    must_run(std::format("litecheck export --ops {} --cases 2 --out test.c", ops));
    must_run("gcc test.c ./plugin.so -lm -o test");
    EXPECT_EQ(shell("./test").status, status) << ops;
  }
}

TEST_F(Plugins, TheReproducerRecordsTheOneOffsetThatMatters) {
  build(kPlanted, planting("aligned-load"));
  const CliResult result = check();
  ASSERT_THAT(kinds(result), Each("memory-dependent")) << result.out;
  const std::string file = result.findings().at(0)["reproducer"];
  EXPECT_THAT(shell("litecheck show " + file).out,
              testing::ContainsRegex("buffers +input 0 at (64n . [48]|the end of its memory)\n"));
  EXPECT_EQ(litecheck("replay --target plugin:plugin.so " + file).status, 1);
}

TEST_F(Plugins, AnOutputAddressKeptFromTheLastCallIsFound) {
  build(kPlanted, planting("caches-output"));
  EXPECT_EQ(check("", 40).status, 1);
}

TEST_F(Plugins, WhatIsDeclaredIsAllowed) {
  for (const std::string& flags :
       {planting("none"), planting("none") + "-DPLANTED_IN_PLACE=1",
        planting("none") + "-DPLANTED_IN_PLACE=2", planting("clears-output-first"),
        planting("loads-tail") + "-DPLANTED_OVER_READ=12",
        planting("aligned-load") + "-DPLANTED_ALIGNMENT=16"}) {
    build(kPlanted, flags);
    const CliResult result = check();
    EXPECT_EQ(result.status, 0) << flags << result.out;
    EXPECT_EQ(result.report["checked"], 200);
  }
}

TEST_F(Plugins, OtherFailuresKeepTheirKinds) {
  build(kPlanted, planting("leaky"));
  EXPECT_THAT(kinds(check()), ElementsAre("mismatch"));
  build(kPlanted, planting("traps"));
  EXPECT_THAT(kinds(check("", 10)), ElementsAre("crash"));
  build(kPlanted, planting("refuses-odd"));
  EXPECT_GT(check().report["refused"], 0);
  EXPECT_THAT(kinds(check("--fail-on-refusal")), Contains("refused"));
}

TEST_F(Plugins, ACaseThatItWasNeverAskedIsNoPassAndNoFinding) {
  build(kPlanted, planting("leaky"));
  const std::string file = check().findings().at(0)["reproducer"];
  build(kStarter);
  const CliResult result = litecheck("replay --fail-on-refusal --target plugin:plugin.so " + file);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("declares no kernel"));
}

TEST_F(Plugins, ARuntimeGetsModelsOfEveryTierAndANoisyArena) {
  build(kRuntime);
  const std::string command =
      "litecheck check --target plugin:plugin.so --ops RELU --types float32,int8 --tiers all "
      "--cases 300 --json report.json";
  const CliResult result = shell(command);
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_EQ(result.report["level"], "model");
  EXPECT_GT(result.report["tiers"]["malformed"], 20);
  EXPECT_GT(result.report["tiers"]["typical"], 50);
  EXPECT_THAT(kinds(shell("PLANTED_FAULT=trusts-scales " + command)), Contains("accepted"));
  EXPECT_THAT(kinds(shell("PLANTED_FAULT=expects-zeros " + command)), Contains("memory-dependent"));
}

TEST_F(Plugins, ARuntimeIsInvokedAgain) {
  const Tensor input{DataType::FLOAT32, {2}, {}, Buffer::copy_of(std::array{-1.0F, 2.0F})};
  Case test =
      case_of(single_op_graph({.code = OpCode::RELU}, {input}, {{input.type, input.shape}}));
  test.invocations.push_back({{input.shape}, {Buffer::copy_of(std::array{3.0F, -4.0F})}});
  folder_.write("steps.tflite", write_case(test).bytes());
  const std::string command =
      "litecheck replay steps.tflite --target plugin:plugin.so --json report.json";
  build(kRuntime);
  EXPECT_EQ(shell(command).report["values"], 4);
  EXPECT_THAT(kinds(shell("PLANTED_FAULT=answers-once " + command)), Contains("shape"));
  build(kRuntime, "-Dlitecheck_run_again=under_another_name");
  const CliResult once = shell(command);
  EXPECT_EQ(once.status, 2);
  EXPECT_EQ(once.report["values"], 2);
}

TEST_F(Plugins, AnUnfitOneGetsItsReasonAndStatus2) {
  const auto expect_unfit = [&](const std::string& reason) {
    expect_usage_error("check --target plugin:plugin.so", reason);
  };
  expect_usage_error("check --target plugin:", "needs a path");
  expect_unfit("No such file");
  folder_.write("plugin.so", std::string(100, 'x'));
  expect_unfit("cannot be loaded");
  write_plugin("int other;");
  expect_unfit("does not export litecheck_plugin");
  write_plugin("void missing(void); void f(void) { missing(); }");
  expect_unfit("undefined symbol: missing");
  write_plugin("const litecheck_target litecheck_plugin = {LITECHECK_ABI_VERSION + 1};");
  expect_unfit("built for version 2 of <litecheck/target.h>");
  write_plugin("const litecheck_target litecheck_plugin = {LITECHECK_ABI_VERSION};");
  expect_unfit("either kernels or run_model");
  write_kernels("{LITECHECK_RELU, LITECHECK_INT8}");
  expect_unfit("has no run function");
  write_kernels("{43, LITECHECK_INT8, run}");
  expect_unfit("SQUEEZE has no kernel-level call");
  write_kernels("{LITECHECK_L2_POOL_2D, LITECHECK_INT8, run}");
  expect_unfit("L2_POOL_2D does not take int8");
  write_kernels("{LITECHECK_RELU, 1, run}");
  expect_unfit("RELU does not take float16");
  write_kernels("{LITECHECK_RELU, LITECHECK_INT8, run, .alignment = 12}");
  expect_unfit("not a power of two");
  write_kernels("{LITECHECK_RELU, LITECHECK_INT8, run}, {LITECHECK_RELU, LITECHECK_INT8, run}");
  expect_unfit("RELU int8 twice");
}

}  // namespace
}  // namespace litecheck::harness
