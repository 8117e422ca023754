#include "cases/generate/generator.h"
#include "harness/cli/tests/cli.h"
#include "harness/commands/case_loader.h"
#include "kernels/interpreter.h"
#include "model/case_file.h"
#include "model/writer.h"

namespace litecheck::harness {
namespace {

using Replay = Cli;

Case recorded_case(OpCode op, uint64_t index = 0) {
  const Subgraph graph = cases::generate({1, op, DataType::INT8}, index).value().graph;
  Case test = case_of(graph);
  test.invocations[0].recorded = kernels::run_graph(graph).value();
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
  folder_.write("model.tflite", write_model(good.model.main()).bytes());
  folder_.write("bare.tflite", write_case(case_of(bound_graph(good, 0))).bytes());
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

  test.invocations[0].recorded[0] = Buffer::copy_of(std::string("too short or too long"));
  folder_.write("c $(it's).tflite", write_case(test).bytes());
  const CliResult failing = litecheck("replay . --target recorded");
  EXPECT_EQ(failing.status, 1);
  ASSERT_EQ(failing.findings().size(), 1U);
  EXPECT_EQ(failing.findings()[0]["kind"], "shape");
  EXPECT_EQ(shell(failing.findings()[0]["replay"]).status, 1);
}

TEST_F(Replay, ShrinksIntoOut) {
  for (uint64_t index = 0; index < 12; ++index) {
    folder_.write(std::format("corpus/{}.tflite", index),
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
  stale.model.main().tensors.back().shape = {};
  const LoadedCase loaded = load_case(write_case(stale), {}).value();
  EXPECT_EQ(loaded.trial.graph.tensors.back().shape, good.model.main().tensors.back().shape);
  EXPECT_EQ(loaded.deviations.size(), 1U);
}

TEST_F(Replay, TakesGraphOutputsInAnyOrder) {
  const Case good = recorded_case(OpCode::SPLIT);
  ASSERT_GT(good.invocations[0].recorded.size(), 1U);
  Case reversed = good;
  std::ranges::reverse(reversed.model.main().outputs);
  std::ranges::reverse(reversed.invocations[0].recorded);
  folder_.write("reversed.tflite", write_case(reversed).bytes());
  EXPECT_EQ(litecheck("replay reversed.tflite --target recorded").status, 0);
  EXPECT_EQ(litecheck("replay reversed.tflite").status, 0);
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
