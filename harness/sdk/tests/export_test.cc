#include "harness/sdk/tests/plugin_fixture.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;

class Export : public PluginFixture {
 protected:
  std::string reproducer_of(const PlantedFault& fault) {
    build(kPlanted, planting(fault.name) + fault.flags);
    return litecheck("check --target plugin:plugin.so --cases 20 --jobs 1")
        .findings()
        .at(0)["reproducer"];
  }

  void compile(const std::string& more) {
    must_run(fmt::format("gcc {} test.c {} -lm -o test", kStrictC, more));
  }
};

TEST_F(Export, OneFileFailsOnTheFaultyKernelAndPassesOnTheRightOne) {
  std::vector<PlantedFault> faults = memory_faults();
  faults.push_back({"stores-far", "", ""});
  faults.push_back({"leaky", "", ""});
  faults.push_back({"aligned-load", "", ""});
  for (const PlantedFault& fault : faults) {
    SCOPED_TRACE(fault.name);
    must_run(fmt::format("litecheck export {} --embed {} --out test.c", reproducer_of(fault),
                         source(kPlanted)));
    compile(fault.flags);
    const CliResult faulty = shell("PLANTED_FAULT=" + fault.name + " ./test");
    EXPECT_EQ(faulty.status, 1);
    EXPECT_THAT(faulty.out, HasSubstr("FAIL relu-float32-"));
    EXPECT_EQ(shell("./test").out, "1 passed, 0 failed, 0 not run\n");
  }
}

TEST_F(Export, OneTensorAsBothOperandsIsOneBufferInThePluginAndInTheTest) {
  constexpr const char* kSquaring = "harness/sdk/tests/plugins/squaring_kernel.c";
  build(kSquaring);
  const CliResult result = litecheck("check --target plugin:plugin.so --jobs 1");
  ASSERT_EQ(result.findings().size(), 1U) << result.out;
  EXPECT_THAT(conditions_of(result.findings()[0]), HasSubstr("same_operand = true"));
  must_run(fmt::format("litecheck export {} --embed {} --out test.c",
                       result.findings()[0]["reproducer"].get<std::string>(), source(kSquaring)));
  compile("");
  EXPECT_EQ(shell("./test").status, 1);
}

TEST_F(Export, ASuiteOfEveryOpAndTierCompilesAndTestsBothLevels) {
  must_run("litecheck export --cases 3 --tiers all --max-case-bytes 1KiB --out test.c");
  compile(include() + ' ' + source(kRuntime));
  const CliResult runtime = shell("./test");
  EXPECT_EQ(runtime.status, 0) << runtime.out;

  must_run(
      "litecheck export --ops depthwise_conv_2d --types int8 --cases 50 --level kernel --out "
      "test.c");
  compile(include() + ' ' + source(kStarter));
  EXPECT_EQ(shell("./test").out, "50 passed, 0 failed, 0 not run\n");
  compile(include() + ' ' + source(kRuntime));
  EXPECT_EQ(shell("./test").status, 2);

  must_run("litecheck export --ops relu --types float32 --level model --out test.c");
  compile(include() + ' ' + source(kRuntime));
  EXPECT_EQ(shell("./test").status, 0);
  EXPECT_EQ(shell("PLANTED_FAULT=expects-zeros ./test").status, 1);
}

TEST_F(Export, AFileNameStaysText) {
  const std::string name =
      "a\"b*\\c?"
      "?).tflite";
  std::filesystem::copy_file(folder_.path() / reproducer_of({"leaky", "", ""}),
                             folder_.path() / name);
  must_run(fmt::format("litecheck export '{}' --embed {} --out test.c", name, source(kPlanted)));
  compile("");
  EXPECT_THAT(shell("PLANTED_FAULT=leaky ./test").out, HasSubstr("FAIL " + name));
}

TEST_F(Export, BadInputWritesNothing) {
  const std::string file = reproducer_of({"leaky", "", ""});
  expect_usage_error("export " + file + " missing.tflite --out test.c", "missing.tflite");
  expect_usage_error("export " + file + " --out " + file, "named twice");
  expect_usage_error("export " + file + " --ops RELU --out test.c", "--ops");
  expect_usage_error("export --embed plugin.cc --out test.c", "a .c file");
  expect_usage_error("export --ops RESHAPE --level kernel --out test.c", "nothing to export");
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "test.c"));
}

TEST_F(Export, ShowPrintsACaseInWordsAndGoesOnPastABadFile) {
  const CliResult result =
      shell("litecheck show missing.tflite " + reproducer_of({"leaky", "", ""}));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, HasSubstr("missing.tflite"));
  EXPECT_THAT(result.out, HasSubstr("RELU float32, "));
  EXPECT_THAT(result.out, HasSubstr("input 0     float32 [1] = -"));
  EXPECT_THAT(result.out, HasSubstr("recorded    wrong: output 0 element 0"));
}

}  // namespace
}  // namespace litecheck::harness
