#include "cases/generate/generator.h"
#include "harness/cli/tests/cli.h"
#include "harness/targets/exec_target.h"
#include "model/log_text.h"

// LiteRT's GPU delegate, on SwiftShader whatever the machine has. It gets well-formed models only.
namespace litecheck::harness {
namespace {

using testing::HasSubstr;

class Gpu : public WheelCli {
 protected:
  CliResult on_gpu(const std::string& arguments) {
    return shell("VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json litecheck " +
                 arguments + " --target litert:gpu --jobs 1 --json report.json");
  }
};

constexpr const char* kGpuKnown =
    " --known '" LITECHECK_SOURCE_DIR "/harness/known/litert-gpu.toml'";

TEST_F(Gpu, RunsCasesOfSeveralInputsAndOutputsAndNamesItsAdapter) {
  const CliResult result = on_gpu(
      std::string("check --ops SUB,CONCATENATION,SPLIT --types float32 --cases 12") + kGpuKnown);
  EXPECT_EQ(result.status, 0) << result.out << result.errors;
  for (const Json& cell : result.report["cells"]) EXPECT_GT(cell["checked"], 0) << cell;
  EXPECT_THAT(result.report.value("adapter", ""), HasSubstr("SwiftShader"));
  EXPECT_THAT(result.out, HasSubstr("on SwiftShader"));
}

TEST_F(Gpu, RunsGraphs) {
  const CliResult result =
      on_gpu(std::string("graphs --graphs 12 --ops ADD,RELU,RESHAPE --types float32") + kGpuKnown);
  EXPECT_EQ(result.status, 0) << result.out << result.errors;
  EXPECT_GT(result.report["checked"], 0);
}

TEST_F(Gpu, ShowsItsSoftmaxFaultInCheckAndInModel) {
  const CliResult result =
      on_gpu("check --ops SOFTMAX --types float32 --cases 10 --shrink-time 600");
  ASSERT_EQ(result.findings().size(), 1U) << result.out << result.errors;
  const Json& finding = result.findings()[0];
  EXPECT_THAT(conditions_of(finding), HasSubstr("rank = 1"));
  EXPECT_EQ(finding["input_values"], 2);

  const CliResult model = on_gpu("model --no-shrink " + finding["reproducer"].get<std::string>());
  EXPECT_EQ(model.status, 1);
  EXPECT_THAT(model.out, HasSubstr("first wrong at layer 0"));

  const CliResult report = shell(
      "VK_ICD_FILENAMES=/usr/lib/chromium/vk_swiftshader_icd.json litecheck bug-report --target "
      "litert:gpu " +
      finding["reproducer"].get<std::string>());
  EXPECT_THAT(report.out, HasSubstr("CompiledModel.from_buffer")) << report.errors;
}

TEST_F(Gpu, DoesNotCountWhatTheDelegateDeclines) {
  const CliResult result = on_gpu("check --ops LOG_SOFTMAX --types float32 --cases 5");
  EXPECT_EQ(result.status, 2);
  EXPECT_EQ(result.report["checked"], 0);
  EXPECT_EQ(result.report["fell_back"], 5);
}

TEST_F(Gpu, ComputesInHalfPrecisionWhenAsked) {
  EXPECT_THAT(
      shell("LITECHECK_PYTHON=echo litecheck check --target litert:gpu --precision float16").errors,
      HasSubstr("litert_gpu.py float16"));

  const Subgraph graph = cases::generate({1, OpCode::ABS, DataType::FLOAT32}, 0).value().graph;
  const auto gives_only_halves = [&](const TargetChoice& choice) {
    const Outcome outcome = ExecTarget(choice).run(graph);
    EXPECT_FALSE(outcome.fell_back);
    return std::ranges::all_of(outcome.outputs.at(0).as<float>(), [](float value) {
      return static_cast<float>(static_cast<_Float16>(value)) == value;
    });
  };
  TargetChoice choice = choose_target("litert:gpu", {}, {}).value();
  EXPECT_FALSE(gives_only_halves(choice));
  choice.command.emplace_back("float16");
  EXPECT_TRUE(gives_only_halves(choice));
}

TEST(GpuLog, GivesOneDiagnosisWhateverTheTimeAndTheThread) {
  EXPECT_EQ(
      diagnosis("I0000 up\nF0000 00:00:17.150318     704 reader.cc:418] Check failed: a[0]\n"),
      "reader.cc:418] Check failed: a[0]");
}

TEST_F(Gpu, SaysInOneLineWhatToInstallIfThereIsNoDriver) {
  const CliResult result = shell("VK_ICD_FILENAMES=none.json litecheck check --target litert:gpu");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, HasSubstr("install libvulkan1"));
  EXPECT_EQ(std::ranges::count(result.errors, '\n'), 1) << result.errors;
}

}  // namespace
}  // namespace litecheck::harness
