#include "cases/generate/generator.h"
#include "harness/cli/tests/cli.h"
#include "kernels/interpreter.h"
#include "model/case_file.h"

// A run passes only for what it judged.
namespace litecheck::harness {
namespace {

class Partly : public Cli {
 protected:
  void expect_partly(const std::string& arguments, const std::string& gap) {
    const CliResult result = litecheck(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_EQ(result.report["exit_status"], 2);
    EXPECT_THAT(result.out, testing::AllOf(testing::HasSubstr("PARTLY CHECKED"),
                                           testing::Not(testing::HasSubstr("PASSED"))));
    EXPECT_THAT(result.report["not_checked"].dump(), testing::HasSubstr(gap));
  }

  static Case case_for(OpCode op) {
    return case_of(cases::generate({1, op, DataType::INT8}, 0).value().graph);
  }
};

TEST_F(Partly, ANamedOpOrFileThatWasRefused) {
  const std::string check = "check --ops RELU,ADD --types int8 --cases 9" + planted("lacks-add");
  expect_partly(check, "ADD");
  EXPECT_EQ(litecheck(check + "--allow-unchecked").status, 0);
  folder_.write("cases/add.tflite", write_case(case_for(OpCode::ADD)).bytes());
  folder_.write("cases/relu.tflite", write_case(case_for(OpCode::RELU)).bytes());
  expect_partly("replay cases" + planted("lacks-add"), "add.tflite");
  expect_partly("replay cases/add.tflite --allow-unchecked" + planted("lacks-add"), "no value");
  expect_partly("rounding --ops MUL,MEAN --types int8 --cases 20", "MEAN");
}

TEST_F(Partly, ASubgraphThatNothingCalls) {
  Case two_graphs = case_for(OpCode::RELU);
  two_graphs.model.subgraphs.push_back(Subgraph(two_graphs.model.main()));
  folder_.write("graphs.tflite", write_case(two_graphs).bytes());
  expect_partly("replay graphs.tflite", "subgraph 1");
}

TEST_F(Partly, TheTargetIsSentTheUsersOwnBytes) {
  const Buffer file = write_case(case_for(OpCode::RELU));
  folder_.write("a.tflite", std::string(as_text(file.bytes())) + "a mark that no reader keeps");
  for (const std::string command : {"replay", "model"}) {
    EXPECT_EQ(litecheck(command + " a.tflite --target 'exec:tee sent | planted_target'").status, 0);
    EXPECT_THAT(folder_.read("sent"), testing::HasSubstr(folder_.read("a.tflite")));
  }
}

TEST_F(Partly, APeerThatGivesNoAnswerOfItsOwn) {
  expect_partly("check --ops LEAKY_RELU --types int16 --cases 9 --match simd", "--match");
  Case held = case_for(OpCode::ADD);
  held.invocations[0].wanted = kernels::run_graph(bound_graph(held, 0)).value();
  folder_.write("a.tflite", write_case(held).bytes());
  for (const std::string command : {"replay", "model"})
    expect_partly(command + " a.tflite --match 'exec:planted_target lacks-add'", "--match");
  expect_partly("model a.tflite", "wanted");
}

TEST_F(Partly, APeerThatGoesDown) {
  expect_partly("check --ops RELU --types int8 --cases 9 --match 'exec:planted_target exit always'",
                "went down");
}

}  // namespace
}  // namespace litecheck::harness
