#include "cases/generate/generator.h"
#include "harness/cli/tests/cli.h"
#include "harness/targets/exec_target.h"
#include "harness/targets/serve.h"
#include "harness/triage/settings.h"
#include "kernels/interpreter.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;

std::string known_file(std::string target) {
  std::ranges::replace(target, ':', '-');
  return LITECHECK_SOURCE_DIR "/harness/known/" + target + ".toml";
}

class Runtime : public WheelCli {
 protected:
  void expect_clean(const std::string& target) {
    const CliResult result = litecheck(std::format(
        "check --cases 60 --jobs 1 --target {} --known '{}'", target, known_file(target)));
    EXPECT_EQ(result.status, 0) << result.out << result.errors;
    // XNNPACK hands most types back, and TFLite Micro refuses many.
    const int share = target == "litert:xnnpack" ? 5 : target == "tflm" ? 3 : 2;
    EXPECT_GT(result.report["checked"].get<int>() * share, result.report["cases"]);
    EXPECT_GT(result.report["known"], 0);
  }

  // With no hint, and the default seed and number of cases.
  void expect_one_finding(const std::string& arguments, const std::string& condition) {
    const CliResult result = litecheck("check --jobs 1 " + arguments);
    ASSERT_EQ(result.findings().size(), 1U) << result.out;
    const Json& finding = result.findings()[0];
    EXPECT_THAT(conditions_of(finding), HasSubstr(condition));
    EXPECT_LE(finding["input_values"], 16);
    EXPECT_EQ(litecheck("replay " + finding["reproducer"].get<std::string>()).status, 0);
  }
};

TEST_F(Runtime, LitertRefHasOnlyItsKnownFailures) { expect_clean("litert:ref"); }
TEST_F(Runtime, LitertBuiltinHasOnlyItsKnownFailures) { expect_clean("litert:builtin"); }
TEST_F(Runtime, LitertXnnpackHasOnlyItsKnownFailures) { expect_clean("litert:xnnpack"); }
TEST_F(Runtime, TflmHasOnlyItsKnownFailures) { expect_clean("tflm"); }

TEST_F(Runtime, WhatXnnpackHandsBackIsNotChecked) {
  const CliResult result =
      litecheck("check --target litert:xnnpack --ops MAX_POOL_2D --types float32,int16 --cases 20");
  EXPECT_EQ(result.status, 2);
  EXPECT_GT(result.report["cells"][0]["checked"], 0);
  EXPECT_EQ(result.report["cells"][1]["checked"], 0);
  EXPECT_EQ(result.report["cells"][1]["fell_back"], 20);
}

// As an exec: target, the same shim gets each case as a model of its own.
TEST_F(Runtime, CasesThatShareAModelGetTheVerdictsThatTheyGetAlone) {
  const std::string check = std::format(
      "check --ops ADD,DEPTHWISE_CONV_2D,RELU6,SPLIT,SQUARED_DIFFERENCE --types int8,int16 --cases "
      "150 --no-shrink --target ");
  const CliResult together = litecheck(check + "litert:ref");
  const CliResult alone =
      litecheck(std::format(R"({}'exec:"{}" -B "{}/harness/shims/litert.py" BUILTIN_REF')", check,
                            python(), LITECHECK_SOURCE_DIR));
  EXPECT_GT(together.report["refused"], 0);
  EXPECT_FALSE(together.findings().empty());
  EXPECT_EQ(together.report["cells"], alone.report["cells"]);
}

TEST_F(Runtime, OnlyARuntimeErrorIsARefusal) {
  folder_.write("runner.py",
                "import builtins, sys\nfrom frames import serve\n"
                "def run(model, inputs): raise getattr(builtins, sys.argv[1])('no')\nserve(run)\n");
  const std::string check = std::format(
      "check --ops RELU --types int8 --cases 1 --target 'exec:PYTHONPATH=\"{}/harness/shims\" "
      "\"{}\" -B runner.py ",
      LITECHECK_SOURCE_DIR, python());
  EXPECT_EQ(litecheck(check + "RuntimeError'").report["refused"], 1);
  EXPECT_EQ(litecheck(check + "ValueError'").findings().at(0)["kind"], "crash");
}

TEST_F(Runtime, TflmShowsItsRelu6AndDivFaults) {
  expect_one_finding("--target tflm --ops RELU6 --types int8", "rescales = true");
  expect_one_finding("--target tflm --ops DIV --types int8", "smallest_result < 0.5");
}

TEST_F(Runtime, TheReferenceEqualsTflmBitForBitOnIntegers) {
  const KnownFailures known = load_known_failures(known_file("tflm")).value();
  const TargetChoice choice = choose_target("tflm", {}, {}).value();
  ExecTarget tflm(choice);

  const char* asked = std::getenv("LITECHECK_BIT_EXACT_CASES");
  const uint64_t count = asked == nullptr ? 150 : std::stoull(asked);
  uint64_t compared = 0;
  // For these the reference computes in double, where TFLite Micro has approximations of its own.
  constexpr std::array kNotAlike{OpCode::ADD_N,
                                 OpCode::CUMSUM,
                                 OpCode::ELU,
                                 OpCode::EQUAL,
                                 OpCode::NOT_EQUAL,
                                 OpCode::LESS,
                                 OpCode::LESS_EQUAL,
                                 OpCode::GREATER_EQUAL,
                                 OpCode::GREATER,
                                 OpCode::L2_NORMALIZATION,
                                 OpCode::LOG_SOFTMAX,
                                 OpCode::RSQRT,
                                 OpCode::UNIDIRECTIONAL_SEQUENCE_LSTM,
                                 OpCode::HARD_SWISH,
                                 OpCode::LOGISTIC,
                                 OpCode::MEAN,
                                 OpCode::RESIZE_BILINEAR,
                                 OpCode::RESIZE_NEAREST_NEIGHBOR,
                                 OpCode::SOFTMAX,
                                 OpCode::SUM,
                                 OpCode::TANH};
  for (const cases::OpCases& op : cases::all_ops()) {
    if (std::ranges::count(kNotAlike, op.code) != 0) continue;
    for (const DataType type : op.types().list()) {
      if (is_float(type) || type == DataType::UINT8) continue;  // It has no uint8.
      for (uint64_t index = 0; index < count; ++index) {
        const oracle::Trial trial = cases::generate({1, op.code, type}, index).value();
        const cases::Spec spec = cases::describe(trial);
        if (std::ranges::any_of(known,
                                [&](const KnownFailure& one) { return one.describes(spec); }))
          continue;
        const Outcome theirs = tflm.run(trial.graph);
        if (theirs.kind == Outcome::Kind::kRefused) continue;
        ASSERT_TRUE(theirs.outputs == kernels::outcome_of(trial.graph).outputs)
            << op_name(op.code) << ' ' << type_name(type) << " case " << index;
        ++compared;
      }
    }
  }
  EXPECT_GT(compared, 40 * count);
  RecordProperty("compared", std::to_string(compared));
}

}  // namespace
}  // namespace litecheck::harness
