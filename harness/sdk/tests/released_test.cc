#include "plugin_fixture.h"

// What users made with 0.1.0 still works. Its program wrote the case files in released/.
namespace litecheck::harness {
namespace {

class Released : public PluginFixture {
 protected:
  void SetUp() override { must_run("cp -r " + source("harness/sdk/tests/released") + " cases"); }

  // Puts these paths of the release into the folder.
  bool take_from_git(std::string_view paths) {
    return shell(std::format("git -C {} archive -o \"$PWD/old.tar\" 47e2ad0 {} && tar xf old.tar",
                             source("."), paths))
               .status == 0;
  }
  static constexpr const char* kNoHistory = "this copy lacks the git history of release 0.1.0";
};

TEST_F(Released, CaseFilesKeepWhatTheyRecorded) {
  EXPECT_EQ(shell("litecheck show cases").status, 0);
  for (const std::string kind : {"mismatch", "inexact"}) {
    EXPECT_THAT(kinds(litecheck("replay --target recorded cases/" + kind + ".tflite")),
                testing::ElementsAre(kind));
  }
  EXPECT_EQ(litecheck("replay cases --rounding single").status, 0);
  EXPECT_THAT(kinds(litecheck("replay cases/accepted.tflite" + planted("never-refuses"))),
              testing::ElementsAre("accepted"));
  build(kPlanted, planting("aligned-load"));
  EXPECT_THAT(kinds(litecheck("replay cases/layout.tflite --target plugin:plugin.so")),
              testing::ElementsAre("memory-dependent"));
}

TEST_F(Released, KnownFailuresFilesOpen) {
  if (!take_from_git("harness/known")) GTEST_SKIP() << kNoHistory;
  for (const auto& file : std::filesystem::directory_iterator(folder_.path() / "harness/known")) {
    const CliResult result = litecheck("check --cases 2 --known '" + file.path().string() + "'");
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_FALSE(result.report["known_failures"].empty()) << file.path();
  }
}

TEST_F(Released, TheStarterPluginRunsTheDocumentedCommands) {
  if (!take_from_git("docs/starter kernels/include")) GTEST_SKIP() << kNoHistory;
  must_run("gcc -shared -fPIC -Ikernels/include docs/starter/plugin.c -o plugin.so");
  for (const char* command :
       {"check --target plugin:plugin.so --cases 100",
        "check --ops MUL --types int8 --cases 20 --match double --fail-on-refusal",
        "check --target plugin:plugin.so --cases 20 --match plugin:plugin.so",
        "check --target 'exec:litecheck serve --target plugin:plugin.so' --cases 20",
        "check --target simd --cases 5 --jobs 1 --timeout 60 --startup-timeout 60",
        "check --ops DIV,RELU6 --types int8 --cases 50 --seed random --tiers all --shard 1/2",
        "check --cases 1 --json r.json --junit r.xml --html r.html --out found",
        "rounding --target plugin:plugin.so --cases 50", "list --target plugin:plugin.so",
        "replay --target plugin:plugin.so cases/mismatch.tflite --max-tensor-bytes 100000",
        "model cases/crash.tflite --allow-unchecked --html report.html",
        "export --ops CONV_2D --cases 3 --level kernel --max-case-bytes 9000 --out suite.c",
        "export cases/mismatch.tflite --embed docs/starter/plugin.c --out bug.c"}) {
    const CliResult result = shell(std::string("litecheck ") + command);
    EXPECT_EQ(result.status, 0) << command << '\n' << result.out << result.errors;
  }
  must_run("gcc bug.c -lm -o bug && ./bug");
}

TEST_F(Released, FirmwareServesThisHost) {
  if (!take_from_git("docs/starter harness/device kernels/include")) GTEST_SKIP() << kNoHistory;
  must_run(
      "arm-none-eabi-gcc -O2 -mcpu=cortex-m4 -mfloat-abi=hard -nostartfiles --specs=nosys.specs "
      "-I kernels/include -T harness/device/qemu_board.ld harness/device/*.c "
      "docs/starter/plugin.c -o board.elf");
  const CliResult result = litecheck(
      "check --cases 100 --jobs 1 --target 'exec:qemu-system-arm -M mps2-an386 -display none "
      "-serial none -monitor none -semihosting -kernel board.elf'");
  EXPECT_EQ(result.status, 0) << result.out << result.errors;
  EXPECT_EQ(result.report["checked"], 100);
}

TEST_F(Released, TheCorpusRuns) {
  if (!take_from_git("corpus")) GTEST_SKIP() << kNoHistory;
  const CliResult result = shell("litecheck-fuzz repro corpus");
  EXPECT_EQ(result.status, 0) << result.out << result.errors;
  EXPECT_THAT(result.out, testing::ContainsRegex("0 of [0-9]{4} inputs fail"));
}

}  // namespace
}  // namespace litecheck::harness
