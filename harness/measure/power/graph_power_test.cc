#include <gmock/gmock.h>

#include <numeric>

#include "harness/judge/judge.h"
#include "harness/measure/power/graph_search.h"
#include "harness/measure/power/rewrite.h"
#include "harness/measure/power/search.h"
#include "oracle/graph_trial.h"

namespace litecheck::harness::power::graph_tests {
namespace {

using enum OpCode;

// A subgraph of floats, unless a type is given. Its inputs count up from 1.
struct Sketch {
  Subgraph graph{};

  int32_t tensor(Shape shape, DataType type = FLOAT32) {
    return add_tensor(graph, {type, std::move(shape)});
  }
  int32_t input(Shape shape, DataType type = FLOAT32) {
    const int32_t index = graph.inputs.emplace_back(tensor(std::move(shape), type));
    std::vector<double> values(graph.tensor(index).count());
    std::iota(values.begin(), values.end(), 1.0);
    graph.tensor(index).data = from_doubles(type, values);
    return index;
  }
  int32_t constant(Shape shape, double value, DataType type = FLOAT32) {
    const Tensor like{type, std::move(shape)};
    return add_constant(graph, like, std::vector(like.count(), value));
  }
  template <typename... Options>
  void run(OpCode code, std::vector<int32_t> inputs, std::vector<int32_t> outputs,
           Options... options) {
    graph.operators.push_back(
        {.code = code, .inputs = std::move(inputs), .outputs = std::move(outputs)});
    (graph.operators.back().options.Set(std::move(options)), ...);
  }
  template <typename... Options>
  int32_t op(OpCode code, std::vector<int32_t> inputs, Shape shape, Options... options) {
    const int32_t output = tensor(std::move(shape));
    run(code, std::move(inputs), {output}, std::move(options)...);
    return output;
  }
  int32_t handle(const std::string& name) {
    const int32_t output = tensor({}, DataType::RESOURCE);
    run(VAR_HANDLE, {}, {output}, schema::VarHandleOptionsT{.shared_name = name});
    return output;
  }
  Subgraph giving(std::vector<int32_t> outputs) {
    graph.outputs = std::move(outputs);
    return graph;
  }
};

// Invoked twice.
oracle::GraphTrial trial_of(Subgraph main, std::vector<Subgraph> called = {}) {
  Case test = case_of(std::move(main));
  test.model.subgraphs.append_range(std::move(called));
  test.invocations.push_back(test.invocations[0]);
  return oracle::make_graph_trial(std::move(test), {}).value();
}

void expect_shown(std::string_view id, const oracle::GraphTrial& graph) {
  const auto& [test, trial, sharpness] = graph;
  const Judgement plain = judge(trial, run_model(test.model, trial.graph));
  ASSERT_TRUE(plain.is_right()) << plain.detail;
  const std::optional<Outcome> outcome =
      std::ranges::find(graph_faults(), id, &GraphFault::id)->run(test.model, trial.graph);
  ASSERT_TRUE(outcome);
  EXPECT_EQ(judge(trial, *outcome).verdict, Verdict::kFailed) << outcome->detail;
}

TEST(GraphPower, AShortRunFindsFaultsAndRaisesNoAlarm) {
  const GraphSurvey survey = survey_graphs(1, 300).value();
  EXPECT_GE(survey.found(), 4U);
  EXPECT_THAT(survey.alarms, testing::IsEmpty());
  EXPECT_GT(survey.fused.front(), 0U);
  EXPECT_GT(survey.fused.back(), 0U);
}

TEST(GraphPower, NoFaultHasAPlaceInOneOp) {
  for (const Fault& planted : catalog().faults) {
    const oracle::Trial trial = default_trial(planted, series_of(planted, 1)[0], 0);
    if (!oracle::has_one_answer(trial.expectation.tier)) continue;
    for (const GraphFault& fault : graph_faults())
      EXPECT_FALSE(fault.run(case_of(trial.graph).model, trial.graph)) << fault.id;
  }
}

TEST(GraphPower, FusesAPadAConvolutionAndConstants) {
  Sketch s;
  const int32_t pads =
      add_constant(s.graph, {INT32, {4, 2}}, std::array<double, 8>{0, 0, 1, 1, 0, 1});
  int32_t x = s.op(PAD, {s.input({1, 3, 4, 1}), pads}, {1, 5, 5, 1});
  x = s.op(CONV_2D, {x, s.constant({2, 3, 3, 1}, 2), s.constant({2}, -90)}, {1, 3, 2, 2},
           schema::Conv2DOptionsT{.padding = Padding::VALID, .stride_w = 2, .stride_h = 1});
  for (const OpCode code : {MUL, MUL, ADD}) x = s.op(code, {x, s.constant({2}, 3)}, {1, 3, 2, 2});
  const oracle::GraphTrial graph = trial_of(s.giving({x}));
  Model model = graph.test.model;
  EXPECT_THAT(fuse_legally(model, graph.trial.graph),
              testing::ElementsAre(false, true, true, true, false));
  EXPECT_EQ(judge(graph.trial, run_model(model, graph.trial.graph)).verdict, Verdict::kPassed);
}

// The rest show that a fault which the generator has missed is a fault all the same.

TEST(GraphPower, UnpackAndConcatenationOnOtherAxes) {
  Sketch s;
  const std::vector parts{s.tensor({2, 2}), s.tensor({2, 2})};
  s.run(UNPACK, {s.input({2, 2, 2})}, parts, schema::UnpackOptionsT{.num = 2});
  const int32_t y = s.op(CONCATENATION, parts, {2, 4}, schema::ConcatenationOptionsT{.axis = 1});
  expect_shown("G06", trial_of(s.giving({y})));
}

TEST(GraphPower, AFunctionOfAConstant) {
  Sketch s;
  const int32_t y = s.op(ADD, {s.input({2}), s.op(EXP, {s.constant({1}, 0)}, {1})}, {2});
  expect_shown("G08", trial_of(s.giving({y})));
}

TEST(GraphPower, ANormOverTwoAxes) {
  Sketch s;
  const int32_t x = s.input({2, 2});
  const int32_t sum = s.op(SUM, {s.op(SQUARE, {x}, {2, 2}), add_indices(s.graph, {0, 1})}, {1, 1},
                           schema::ReducerOptionsT{.keep_dims = true});
  expect_shown("G09", trial_of(s.giving({s.op(MUL, {x, s.op(RSQRT, {sum}, {1, 1})}, {2, 2})})));
}

TEST(GraphPower, SharedWeightsWithTwoBiases) {
  Sketch s;
  const int32_t weights = s.constant({2, 2}, 1);
  int32_t x = s.input({1, 2});
  for (const double bias : {1.0, 2.0})
    x = s.op(FULLY_CONNECTED, {x, weights, s.constant({2}, bias)}, {1, 2},
             schema::FullyConnectedOptionsT{});
  expect_shown("G13", trial_of(s.giving({x})));
}

TEST(GraphPower, AResultThatNothingReads) {
  Sketch s;
  const std::vector parts{s.tensor({2}), s.tensor({2})};
  s.run(UNPACK, {s.input({2, 2})}, parts, schema::UnpackOptionsT{.num = 2});
  expect_shown("G14", trial_of(s.giving({s.op(NEG, {parts[0]}, {2})})));
}

TEST(GraphPower, TwoVariables) {
  Sketch s;
  const int32_t first = s.handle("a");
  s.run(ASSIGN_VARIABLE, {first, s.input({2})}, {});
  s.run(ASSIGN_VARIABLE, {s.handle("b"), s.constant({2}, 0)}, {});
  expect_shown("G17", trial_of(s.giving({s.op(READ_VARIABLE, {first}, {2})})));
}

TEST(GraphPower, AComputedFirstValue) {
  Sketch start;
  start.run(ASSIGN_VARIABLE, {start.handle("a"), start.op(NEG, {start.constant({2}, 3)}, {2})}, {});
  Sketch s;
  s.run(CALL_ONCE, {}, {}, schema::CallOnceOptionsT{.init_subgraph_index = 1});
  const int32_t y = s.op(ADD, {s.input({2}), s.op(READ_VARIABLE, {s.handle("a")}, {2})}, {2});
  expect_shown("G18", trial_of(s.giving({y}), {start.graph}));
}

TEST(GraphPower, ALoopFromAConstant) {
  Sketch condition;
  const int32_t goes_on = condition.tensor({1}, DataType::BOOL);
  condition.run(LESS, {condition.input({1}), condition.constant({1}, 2)}, {goes_on});
  condition.input({2});
  Sketch body;
  const std::vector next{body.op(ADD, {body.input({1}), body.constant({1}, 1)}, {1}),
                         body.op(SQUARE, {body.input({2})}, {2})};
  Sketch s;
  const std::vector last{s.tensor({1}), s.tensor({2})};
  s.run(WHILE, {s.constant({1}, 0), s.input({2})}, last,
        schema::WhileOptionsT{.cond_subgraph_index = 1, .body_subgraph_index = 2});
  expect_shown("G20",
               trial_of(s.giving({last[1]}), {condition.giving({goes_on}), body.giving(next)}));
}

}  // namespace
}  // namespace litecheck::harness::power::graph_tests
