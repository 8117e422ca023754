#include <format>

#include "fuzz/check_model.h"
#include "fuzz/target.h"
#include "harness/cli/tests/cli.h"

namespace litecheck::fuzz {
namespace {

using harness::CliResult;
using harness::Json;
using testing::HasSubstr;
using Fuzzing = harness::Cli;

constexpr const char* kPlanted =
    " --fuzzers '" LITECHECK_BIN_DIR "/planted' --timeout 1 --work work ";

Buffer odd_relu(int32_t count) {
  const Tensor input{DataType::INT8,
                     {count},
                     Quantization::per_tensor(1, 0),
                     Buffer::copy_of(std::string(static_cast<size_t>(count), 'a'))};
  return write_case(case_of(
      single_op_graph({OpCode::RELU}, {input}, {{input.type, input.shape, input.quantization}})));
}

TEST_F(Fuzzing, TheWholeTrackedCorpusPasses) {
  const CliResult result = shell("litecheck-fuzz repro '" LITECHECK_SOURCE_DIR "/corpus'");
  EXPECT_EQ(result.status, 0) << result.out << result.errors;
  EXPECT_THAT(result.out, testing::ContainsRegex("0 of [0-9]{3,} inputs fail"));
}

TEST_F(Fuzzing, PlantedFaultsAreFoundGroupedMinimizedAndReplayed) {
  if (!LITECHECK_HAS_LIBFUZZER) GTEST_SKIP() << "this build has no libFuzzer";
  // The generated seeds reach all three, so nothing here depends on the speed of the machine.
  const CliResult result =
      shell(std::format("litecheck-fuzz run --targets conformance --seconds 1 --jobs 1 --corpus "
                        ". --json report.json {}",
                        kPlanted));
  EXPECT_EQ(result.status, 1) << result.errors;
  std::map<std::string, size_t> input_values;
  for (const Json& finding : result.findings()) {
    const std::string file = folder_.read(finding["reproducer"]);
    const Subgraph graph = cases::with_inputs(read_model(as_bytes(file)).value());
    input_values[finding["kind"].get<std::string>() + ' ' + op_name(graph.operators[0].code)] =
        cases::input_values(graph);

    const CliResult again = shell(finding["replay"]);
    EXPECT_EQ(again.status, 1) << again.errors;
    EXPECT_THAT(again.out, HasSubstr(finding["signature"].get<std::string>()));
    EXPECT_EQ(shell("litecheck-fuzz repro " + finding["reproducer"].get<std::string>()).status, 0);
  }
  using Sizes = std::map<std::string, size_t>;
  EXPECT_EQ(result.findings().size(), 3U) << result.out;
  EXPECT_EQ(input_values,
            (Sizes{{"crash RELU", 1}, {"check RELU6", 1}, {"timeout L2_POOL_2D", 8}}));
  EXPECT_THAT(folder_.read("findings/fuzz/report.xml"), HasSubstr("failures=\"3\""));
}

TEST_F(Fuzzing, WhatAKilledRunLeftIsReportedByTheNext) {
  folder_.write("work/failures/model_bytes/crash-1", odd_relu(7).bytes());
  folder_.write("work/failures/model_bytes/crash-2", odd_relu(2).bytes());
  folder_.write("work/jobs/model_bytes/libFuzzerTemp.dir/C3/new-coverage", "kept");
  const CliResult result = shell(std::format(
      "litecheck-fuzz run --targets model_bytes --seconds 0 --corpus . --json report.json {}",
      kPlanted));
  // The second passes now, but no report has had it.
  ASSERT_EQ(result.findings().size(), 2U) << result.out;
  EXPECT_NE(result.findings()[0]["repeats"], result.findings()[1]["repeats"]);
  EXPECT_EQ(folder_.read("work/corpus/model_bytes/new-coverage"), "kept");
}

TEST_F(Fuzzing, OneInputIsShownInFull) {
  folder_.write("crash-da39", odd_relu(3).bytes());
  const CliResult result = shell(std::format("litecheck-fuzz repro crash-da39 {}", kPlanted));
  EXPECT_EQ(result.status, 1);
  for (const char* part : {"FAIL  crash-da39", "RELU, valid", "int8 [3] = 97 97 97",
                           "fuzz/tests/planted_sets.cc:", "gdb "}) {
    EXPECT_THAT(result.out, HasSubstr(part));
  }
}

TEST_F(Fuzzing, AZipOfManyInputsGivesOneLineForEachCause) {
  for (int32_t count = 1; count <= 7; ++count)
    folder_.write(std::format("in/crash-{}", count), odd_relu(count).bytes());
  folder_.write("in/report.json", "{}");
  ASSERT_EQ(shell("cmake -E tar cf artifacts.zip --format=zip in").status, 0);
  const CliResult result = shell(std::format("litecheck-fuzz repro artifacts.zip {}", kPlanted));
  EXPECT_THAT(result.out,
              testing::StartsWith("FAIL      4 inputs   crash at fuzz/tests/planted_sets.cc"));
  EXPECT_THAT(result.out, HasSubstr("4 of 7 inputs fail"));
}

TEST_F(Fuzzing, NothingPassesWithoutBeingRun) {
  folder_.write("conformance-ci/crash-1", odd_relu(3).bytes());
  folder_.write("large.tflite", odd_relu(800'001).bytes());
  EXPECT_EQ(shell(std::format("litecheck-fuzz repro conformance-ci {}", kPlanted)).status, 1);
  EXPECT_EQ(shell(std::format("litecheck-fuzz repro large.tflite {}", kPlanted)).status, 2);
  EXPECT_EQ(shell(std::format("litecheck-fuzz run --seconds 0 --corpus . {}", kPlanted)).status, 2);
}

TEST_F(Fuzzing, AnInputOfUnknownOriginAsksForItsTarget) {
  folder_.write("crash-1", "abc");
  folder_.write("clusterfuzz-testcase-fuzz_conformance-42", "abc");
  folder_.write("broken.zip", "abc");
  const CliResult unknown = shell("litecheck-fuzz repro crash-1");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.errors, HasSubstr("add --target"));
  EXPECT_EQ(shell("litecheck-fuzz repro --target Parsers crash-1").status, 0);
  EXPECT_THAT(shell("litecheck-fuzz repro clusterfuzz-*").out, HasSubstr("op 0"));
  EXPECT_THAT(shell("litecheck-fuzz repro broken.zip").errors, HasSubstr("not a whole zip"));
  EXPECT_THAT(shell("litecheck-fuzz repro none").errors, HasSubstr("No such file"));
}

}  // namespace
}  // namespace litecheck::fuzz
