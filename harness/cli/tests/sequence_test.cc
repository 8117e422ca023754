#include "harness/cli/tests/cli.h"
#include "model/case_file.h"
#include "model/writer.h"

// Variables, control flow, signatures and later invocations.
namespace litecheck::harness {
namespace {

using testing::HasSubstr;

Buffer floats(std::initializer_list<float> values) { return Buffer::copy_of(values); }

Tensor pair_of_floats(Buffer constant = {}) {
  const bool is_constant = !constant.empty();
  return {DataType::FLOAT32, {2}, {}, std::move(constant), is_constant};
}

template <typename Options>
Operator op_with(OpCode code, std::vector<int32_t> inputs, std::vector<int32_t> outputs,
                 Options options) {
  Operator op{.code = code, .inputs = std::move(inputs), .outputs = std::move(outputs)};
  op.options.Set(std::move(options));
  return op;
}

// Adds each input to a variable that starts at 10 and 20, and returns the sum.
Case running_sum() {
  const Operator handle =
      op_with(OpCode::VAR_HANDLE, {}, {0}, schema::VarHandleOptionsT{.shared_name = "sum"});
  const Subgraph main{
      .tensors = {{DataType::RESOURCE}, pair_of_floats(), pair_of_floats(), pair_of_floats()},
      .operators = {op_with(OpCode::CALL_ONCE, {}, {},
                            schema::CallOnceOptionsT{.init_subgraph_index = 1}),
                    handle,
                    {.code = OpCode::READ_VARIABLE, .inputs = {0}, .outputs = {2}},
                    op_with(OpCode::ADD, {1, 2}, {3}, schema::AddOptionsT{}),
                    {.code = OpCode::ASSIGN_VARIABLE, .inputs = {0, 3}}},
      .inputs = {1},
      .outputs = {3}};
  const Subgraph start{.tensors = {{DataType::RESOURCE}, pair_of_floats(floats({10, 20}))},
                       .operators = {handle, {.code = OpCode::ASSIGN_VARIABLE, .inputs = {0, 1}}},
                       .inputs = {},
                       .outputs = {}};
  return {{{main, start}},
          {{{{2}}, {floats({1, 2})}, {floats({11, 22})}},
           {{{2}}, {floats({3, 4})}, {floats({14, 26})}}}};
}

// Counts up from its input for as long as the count is below the limit.
Case counting_loop(int32_t limit) {
  const auto count = [](std::optional<int32_t> value = std::nullopt) {
    return Tensor{DataType::INT32,
                  {1},
                  {},
                  value ? Buffer::copy_of(std::array{*value}) : Buffer{},
                  value.has_value()};
  };
  const Subgraph main{.tensors = {count(), count()},
                      .operators = {op_with(OpCode::WHILE, {0}, {1},
                                            schema::WhileOptionsT{.cond_subgraph_index = 1,
                                                                  .body_subgraph_index = 2})},
                      .inputs = {0},
                      .outputs = {1}};
  return {
      {{main,
        single_op_graph({.code = OpCode::LESS}, {count(), count(limit)}, {{DataType::BOOL, {1}}}),
        single_op_graph(op_with(OpCode::ADD, {}, {}, schema::AddOptionsT{}), {count(), count(1)},
                        {count()})}},
      {{{{1}}, {Buffer::copy_of(std::array{2})}, {Buffer::copy_of(std::array{limit})}}}};
}

class Sequence : public Cli {
 protected:
  CliResult run(const std::string& command, const Case& test, const std::string& more = "") {
    folder_.write("a.tflite", write_case(test).bytes());
    return litecheck(command + " a.tflite " + more);
  }
};

TEST_F(Sequence, AVariableLastsFromStepToStep) {
  Case test = running_sum();
  for (const std::string target : {"recorded", "reference", "litert:ref", "tflm"})
    EXPECT_EQ(run("replay", test, "--target " + target).status, 0) << target;
  test.invocations[1].recorded = {floats({13, 24})};
  const CliResult forgetful = run("replay", test, "--target recorded");
  ASSERT_EQ(forgetful.status, 1);
  EXPECT_THAT(forgetful.findings()[0]["detail"].get<std::string>(),
              testing::StartsWith("step 1: output 0"));
}

TEST_F(Sequence, ModelChecksEveryLayerOfEverySubgraph) {
  for (const Case& test : {running_sum(), counting_loop(5)}) {
    const CliResult result = run("model", test);
    EXPECT_EQ(result.status, 0) << result.out << result.errors;
    EXPECT_EQ(result.report["layers"].back()["subgraph"], test.model.subgraphs.size() - 1);
  }
}

TEST_F(Sequence, AnInputIsResized) {
  Case test =
      case_of(single_op_graph({.code = OpCode::RELU}, {{DataType::FLOAT32, {1}, {}, floats({-1})}},
                              {{DataType::FLOAT32, {1}}}));
  test.invocations.push_back({{{3}}, {floats({1, -2, 3})}});
  EXPECT_EQ(run("replay", test).report["values"], 4);
  EXPECT_EQ(run("replay", test, "--target litert:ref").status, 0);
  const CliResult fixed = run("replay", test, "--target tflm");
  EXPECT_EQ(fixed.status, 2);
  EXPECT_EQ(fixed.report["values"], 1);
  EXPECT_THAT(fixed.out, HasSubstr("cannot be resized"));
}

TEST_F(Sequence, ATargetThatKnowsOnlyRunHasItsFirstStepChecked) {
  for (const std::string command : {"replay", "model"}) {
    const CliResult result =
        run(command, running_sum(), planted("knows-only-run") + "--fail-on-refusal");
    EXPECT_EQ(result.status, 2) << result.out;
    EXPECT_GT(result.report["values"], 0);
    EXPECT_THAT(result.report["not_checked"].dump(), HasSubstr("step"));
  }
}

TEST_F(Sequence, AnotherSignatureIsRunAsAWhole) {
  Case test = counting_loop(5);
  test.model.subgraphs.push_back(
      single_op_graph({.code = OpCode::RELU}, {pair_of_floats()}, {pair_of_floats()}));
  test.model.signatures = {{"second", 3}};
  EXPECT_EQ(run("model", test).status, 0);
  EXPECT_THAT(run("replay", test).report["not_checked"].dump(), HasSubstr("'second'"));
}

TEST_F(Sequence, WhatNeverEndsIsRefused) {
  Case stuck = counting_loop(5);
  stuck.model.subgraphs[2].tensors[1].data = Buffer::copy_of(std::array{0});
  Case recursive = counting_loop(5);
  recursive.model.main().operators[0].options.AsWhileOptions()->body_subgraph_index = 0;
  for (const std::string command : {"replay", "model"}) {
    for (const auto& [test, why] :
         {std::pair(stuck, "never ends"), {recursive, "calling itself"}}) {
      const CliResult result = run(command, test);
      EXPECT_EQ(result.status, 2);
      EXPECT_THAT(result.errors, HasSubstr(why));
    }
  }
}

}  // namespace
}  // namespace litecheck::harness
