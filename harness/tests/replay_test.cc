#include "cases/generator.h"
#include "harness/case_loader.h"
#include "harness/tests/cli.h"
#include "kernels/interpreter.h"
#include "model/case_file.h"
#include "model/writer.h"

namespace litecheck::harness {
namespace {

using Replay = Cli;

Case recorded_case(OpCode op, uint64_t index = 0) {
  Case test{cases::generate({1, op, DataType::INT8}, index).value().model};
  test.recorded = kernels::run_model(test.model).value();
  return test;
}

TEST_F(Replay, FindsCaseFilesAtAnyDepth) {
  folder_.write("corpus/a.tflite", write_case(recorded_case(OpCode::DIV)).bytes());
  folder_.write("corpus/deep er/B.TFLITE", write_case(recorded_case(OpCode::SPLIT)).bytes());
  folder_.write("corpus/README", "not a case");
  for (const std::string target : {"reference", "recorded"}) {
    const CliResult result = litecheck("replay corpus --target " + target);
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_EQ(result.report["checked"], 2);
  }
}

TEST_F(Replay, BadFilesGetOneLine) {
  const Case good = recorded_case(OpCode::RELU);
  folder_.write("text.tflite", "hello, this is no model");
  folder_.write("cut.tflite", write_case(good).bytes().first(100));
  folder_.write("model.tflite", write_model(good.model).bytes());
  folder_.write("bare.tflite", write_case({good.model}).bytes());
  std::filesystem::create_directory(folder_.path() / "empty");
  expect_usage_error("replay none.tflite", "none.tflite: No such file");
  expect_usage_error("replay text.tflite", "not a .tflite file");
  expect_usage_error("replay cut.tflite", "truncated");
  expect_usage_error("replay model.tflite", "litecheck/input/0");
  expect_usage_error("replay empty", "no .tflite file");
  expect_usage_error("replay bare.tflite --target recorded", "no output is recorded");
  expect_usage_error("replay bare.tflite --max-tensor-bytes 1", "--max-tensor-bytes");
  expect_usage_error("replay bare.tflite --target exec:false", "did not start");
}

TEST_F(Replay, ABadFileDoesNotStopTheOthersOrHideAFinding) {
  Case test = recorded_case(OpCode::RELU);
  folder_.write("a.tflite", "");
  folder_.write("b.tflite", write_case(test).bytes());
  const CliResult unreadable = litecheck("replay . --target recorded");
  EXPECT_EQ(unreadable.status, 2);
  EXPECT_EQ(unreadable.report["checked"], 1);

  test.recorded[0] = Buffer::copy_of(std::string("too short or too long"));
  folder_.write("c $(it's).tflite", write_case(test).bytes());
  const CliResult failing = litecheck("replay . --target recorded");
  EXPECT_EQ(failing.status, 1);
  ASSERT_EQ(failing.findings().size(), 1U);
  EXPECT_EQ(failing.findings()[0]["kind"], "shape");
  EXPECT_EQ(shell(failing.findings()[0]["replay"]).status, 1);
}

TEST_F(Replay, ShrinksIntoOut) {
  for (uint64_t index = 0; index < 12; ++index) {
    folder_.write(fmt::format("corpus/{}.tflite", index),
                  write_case(recorded_case(OpCode::DEPTHWISE_CONV_2D, index)).bytes());
  }
  const CliResult result = litecheck("replay corpus --out small" + planted("ignores-activation"));
  EXPECT_EQ(result.status, 1);
  for (const Json& finding : result.findings()) {
    EXPECT_THAT(finding["reproducer"].get<std::string>(), testing::StartsWith("small/"));
    EXPECT_EQ(finding["input_values"], 3);
    EXPECT_EQ(conditions_of(finding), "activation != NONE");
  }
}

TEST(CaseLoader, WorksOutStaleOutputShapes) {
  const Case good = recorded_case(OpCode::MAX_POOL_2D);
  Case stale = good;
  stale.model.tensors.back().shape = {};
  const LoadedCase loaded = load_case(write_case(stale).bytes(), {}).value();
  EXPECT_EQ(loaded.trial.model, good.model);
  EXPECT_EQ(loaded.deviations.size(), 1U);
}

TEST(CaseLoader, TakesGraphOutputsInAnyOrder) {
  const Case good = recorded_case(OpCode::SPLIT);
  ASSERT_GT(good.recorded.size(), 1U);
  Case reversed = good;
  std::ranges::reverse(reversed.model.outputs);
  std::ranges::reverse(reversed.recorded);
  EXPECT_EQ(load_case(write_case(reversed).bytes(), {}).value().recorded, good.recorded);
}

TEST_F(Replay, RecordedPeerFaultsFailAndTheReferencePassesThem) {
  if (data_folder("peer_faults").empty()) GTEST_SKIP() << kNoData;
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(data_folder("peer_faults"))) {
    const std::string replay = "replay '" + file.path().string() + "'";
    const CliResult reference = litecheck(replay);
    ++files;
    EXPECT_EQ(reference.status, 0) << file.path();
    EXPECT_EQ(litecheck(replay + " --target recorded").status, 1) << file.path();
  }
  EXPECT_GE(files, 11);
}

}  // namespace
}  // namespace litecheck::harness
