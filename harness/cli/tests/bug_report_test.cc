#include "cases/generate/generator.h"
#include "cases/graphs/graph_generator.h"
#include "harness/cli/tests/cli.h"
#include "harness/targets/target_choice.h"

namespace litecheck::harness {
namespace {

using testing::HasSubstr;

// Python runs this first. It plants the fault that PLANTED_FAULT names in LiteRT's binding, so that
// one script can be tried with the fault and without.
constexpr std::string_view kPlantedFaults = R"(
import os, time
import numpy as np
from ai_edge_litert import interpreter
Binding, fault, calls = interpreter._interpreter_wrapper.InterpreterWrapper, os.environ["PLANTED_FAULT"], {}
real_invoke, real_get, real_view = Binding.Invoke, Binding.GetTensor, Binding.tensor
def invoke(self, *subgraph):
    calls[id(self)] = calls.get(id(self), 0) + 1
    if fault == "crash": os.abort()
    if fault == "hang": time.sleep(600)
    if fault == "refuse": raise RuntimeError("no ``` <b>room</b>")
    real_invoke(self, *subgraph)
def spoiled(self, index, tensor):
    if index not in self.OutputIndices(): return tensor
    output = np.array(tensor)
    if fault == "shape": return output[None]
    if fault == "value" or fault == "later" and calls[id(self)] > 1:
        output.reshape(-1).view("uint8")[-1] ^= 1 if output.dtype == bool else 0x41
    return output
Binding.Invoke = invoke
Binding.GetTensor = lambda self, index, *rest: spoiled(self, index, real_get(self, index, *rest))
Binding.tensor = lambda self, base, index, *rest: spoiled(self, index, real_view(self, base, index, *rest))
)";

class BugReport : public Cli {
 protected:
  void write_case_of(OpCode op, DataType type) {
    folder_.write("case.tflite",
                  write_case(case_of(cases::generate({.seed = 1,
                                                      .op = op,
                                                      .type = type,
                                                      .tiers = {oracle::Tier::kTypical},
                                                      .max_bytes = 1000},
                                                     0)
                                         .value()
                                         .graph))
                      .bytes());
  }

  // Saves the report's last block, and returns the report.
  std::string write_up(const std::string& command, const std::string& language) {
    const CliResult result = shell(command);
    EXPECT_EQ(result.status, 0) << command << '\n' << result.errors;
    const size_t start = result.out.find('\n', result.out.find("```" + language + '\n')) + 1;
    folder_.write("reproducer", result.out.substr(start, result.out.rfind("```") - start));
    return result.out;
  }
};

class BugReportOnAWheel : public BugReport {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(python_))
      GTEST_SKIP() << "`./dev test` installs the runtimes, or set LITECHECK_PYTHON";
    folder_.write("planted/sitecustomize.py", kPlantedFaults);
  }

  CliResult run_script(const std::string& environment = "") {
    return shell(std::format("{} '{}' reproducer", environment, python_));
  }

  std::string expect_script_shows(const std::string& fault, const std::string& options = "") {
    const std::string planting = "PYTHONPATH=planted PLANTED_FAULT=" + fault;
    std::string report = write_up(
        planting + " litecheck bug-report case.tflite --target litert:ref " + options, "python");
    EXPECT_NE(run_script(planting).status, 0) << report;
    const CliResult mended = run_script();
    EXPECT_EQ(mended.status, 0) << mended.errors << report;
    return report;
  }

  std::string python_ = choose_target("tflm", {}, {}).value().command[0];
};

TEST_F(BugReportOnAWheel, WritesUpARealFaultFromTheCommandThatARunPrints) {
  const std::string out =
      litecheck("check --target tflm --ops RELU6 --types int16 --cases 20 --jobs 1").out;
  const size_t start = out.find("litecheck bug-report ");
  ASSERT_NE(start, std::string::npos) << out;
  const std::string report = write_up(out.substr(start, out.find('\n', start) - start), "python");
  EXPECT_THAT(report, testing::StartsWith("# RELU6 int16: mismatch, in TFLite Micro\n"));
  EXPECT_THAT(report, testing::ContainsRegex("tflite-micro 0\\.dev[0-9]+"));
  EXPECT_THAT(folder_.read("reproducer"), testing::Not(HasSubstr("litecheck")));
  EXPECT_THAT(run_script().errors, HasSubstr("FAILED: value 0 is "));
  expect_usage_error("bug-report findings/*.tflite --target litert:ref", "does not fail");
}

TEST_F(BugReportOnAWheel, TheScriptTellsWrongValuesFromRightOnes) {
  using enum DataType;
  for (const auto& [op, type] : {std::pair(OpCode::LOGISTIC, FLOAT32),
                                 {OpCode::ADD, INT64},
                                 {OpCode::LOGICAL_OR, BOOL},
                                 {OpCode::RESHAPE, COMPLEX64},
                                 {OpCode::TOPK_V2, INT8}}) {
    write_case_of(op, type);
    expect_script_shows("value");
  }
}

TEST_F(BugReportOnAWheel, TheScriptShowsEachOtherKindOfFault) {
  write_case_of(OpCode::RELU, DataType::INT8);
  EXPECT_THAT(expect_script_shows("shape"), HasSubstr("has shape"));
  EXPECT_THAT(expect_script_shows("crash"), HasSubstr("killed by signal 6"));
  EXPECT_THAT(expect_script_shows("refuse", "--fail-on-refusal"), HasSubstr("````text\n"));
  EXPECT_THAT(expect_script_shows("hang", "--timeout 2"), HasSubstr(": timeout, in "));
}

TEST_F(BugReportOnAWheel, TheScriptRunsAGraphThroughAResize) {
  for (uint64_t index = 0; index < 1000; ++index) {
    const Case test =
        cases::generate_graph(1, index, {{OpCode::ADD, OpCode::RELU}, {DataType::FLOAT32}, {}})
            .value()
            .test;
    if (test.invocations.front().shapes == test.invocations.back().shapes) continue;
    folder_.write("case.tflite", write_case(test).bytes());
    break;
  }
  EXPECT_THAT(expect_script_shows("later"),
              testing::AllOf(HasSubstr("in a graph of"), HasSubstr("step ")));
}

TEST_F(BugReport, AnyOtherTargetGetsAScriptThatReplaysTheCase) {
  write_case_of(OpCode::RELU, DataType::INT8);
  folder_.write("runner", "exec planted_target wrong always");
  write_up("litecheck bug-report case.tflite --target 'exec:sh runner'", "sh");
  std::filesystem::remove(folder_.path() / "case.tflite");
  EXPECT_EQ(shell("sh reproducer").status, 1);
  folder_.write("runner", "exec litecheck serve");
  EXPECT_EQ(shell("sh reproducer").status, 0);
}

TEST_F(BugReport, WhatDoesNotFailIsAnError) {
  write_case_of(OpCode::RELU, DataType::INT8);
  expect_usage_error("bug-report case.tflite --out bug.md", "does not fail on reference");
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "bug.md"));
  expect_usage_error("bug-report case.tflite" + planted("refuse always"), "--fail-on-refusal");
  expect_usage_error("bug-report case.tflite --out case.tflite", "named twice");
  expect_usage_error("bug-report .", "name one case file");
}

}  // namespace
}  // namespace litecheck::harness
