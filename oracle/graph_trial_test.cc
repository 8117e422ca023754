#include "oracle/graph_trial.h"

#include <gtest/gtest.h>

#include <cfloat>

#include "oracle/compare.h"

namespace litecheck::oracle {
namespace {

Tensor codes(float scale, const std::vector<double>& values = {}) {
  return {DataType::INT8,
          {2},
          Quantization::per_tensor(scale, 0),
          from_doubles(DataType::INT8, values)};
}

Tensor reals(const std::vector<double>& values = {}) {
  return {DataType::FLOAT32, {2}, {}, from_doubles(DataType::FLOAT32, values)};
}

// Each op reads the tensor before it.
GraphTrial chain(const std::vector<OpCode>& ops, std::vector<Tensor> tensors) {
  Subgraph graph{.tensors = std::move(tensors),
                 .operators = {},
                 .inputs = {0},
                 .outputs = {static_cast<int32_t>(ops.size())}};
  for (const OpCode op : ops) {
    const auto input = static_cast<int32_t>(graph.operators.size());
    graph.operators.push_back({.code = op, .inputs = {input}, .outputs = {input + 1}});
  }
  return make_graph_trial(case_of(std::move(graph)), {}).value();
}

bool passes(const GraphTrial& graph, const std::vector<double>& values) {
  const Expectation& expectation = graph.trial.expectation;
  return compare(expectation, std::array{from_doubles(expectation.outputs[0].type, values)})
             .wrong == 0;
}

TEST(GraphOracle, HoldsAGraphThatNeverRoundsToOneAnswer) {
  const GraphTrial graph =
      chain({OpCode::QUANTIZE, OpCode::RELU}, {codes(2, {3, -4}), codes(1), codes(1)});
  EXPECT_TRUE(passes(graph, {6, 0}));
  EXPECT_FALSE(passes(graph, {7, 0}));
  EXPECT_EQ(graph.sharpness.sharp, 2U);
}

// 5 is 1.25 steps of 4: rounded there it comes back as 4, and fused it stays 5.
TEST(GraphOracle, AllowsARuntimeToSkipARounding) {
  const GraphTrial graph =
      chain({OpCode::QUANTIZE, OpCode::QUANTIZE}, {codes(1, {5, 8}), codes(4), codes(1)});
  EXPECT_TRUE(passes(graph, {4, 8}));
  EXPECT_TRUE(passes(graph, {5, 8}));
  EXPECT_FALSE(passes(graph, {3, 8}));
  EXPECT_FALSE(passes(graph, {4, 9}));
}

// A limit of 6 is 1.2 steps of 5: rounded there it comes back as 5, and fused it stays 6.
TEST(GraphOracle, AllowsALimitThatLiesBetweenTwoCodes) {
  const GraphTrial graph =
      chain({OpCode::RELU6, OpCode::QUANTIZE}, {codes(1, {50, 50}), codes(5), codes(1)});
  EXPECT_TRUE(passes(graph, {5, 6}));
  EXPECT_FALSE(passes(graph, {5, 15}));
}

TEST(GraphOracle, DoesNotGuessTheSignOfAZero) {
  const GraphTrial graph =
      chain({OpCode::RELU, OpCode::RSQRT}, {reals({-0.0, 4}), reals(), reals()});
  EXPECT_EQ(graph.sharpness.judged, 0U);
}

TEST(GraphOracle, AllowsFloatErrorWhereARoundingIsSkipped) {
  const auto beside_the_code = [](float scale) {
    return passes(chain({OpCode::QUANTIZE, OpCode::DEQUANTIZE},
                        {codes(2 * scale, {4, 4}), codes(scale), reals()}),
                  {8.00001 * scale, 7.99999 * scale});
  };
  EXPECT_TRUE(beside_the_code(0.3F));
  EXPECT_FALSE(beside_the_code(0.25F));
}

TEST(GraphOracle, DoesNotCountWhatItHoldsTooLoosely) {
  const GraphTrial graph =
      chain({OpCode::QUANTIZE, OpCode::QUANTIZE}, {codes(1, {5, 64}), codes(64), codes(1)});
  EXPECT_EQ(graph.sharpness.values, 2U);
  EXPECT_EQ(graph.sharpness.judged, 1U);
}

TEST(GraphOracle, PassesFloatErrorsOn) {
  const GraphTrial graph = chain({OpCode::TANH, OpCode::NEG, OpCode::HARD_SWISH},
                                 {reals({1, 0}), reals(), reals(), reals()});
  const double x = -std::tanh(1.0);
  EXPECT_TRUE(passes(graph, {x * (x + 3) / 6, 0}));
  EXPECT_FALSE(passes(graph, {x * (x + 3) / 6 + 1e-3, 0}));
}

TEST(GraphOracle, PassesAMaskOnAndHoldsWhatIsBesideIt) {
  for (const double mask : {-1e9, double{-FLT_MAX}, -kInfinity}) {
    const GraphTrial graph = chain({OpCode::NEG, OpCode::RELU, OpCode::NEG},
                                   {reals({mask, -3}), reals(), reals(), reals()});
    EXPECT_TRUE(passes(graph, {mask, -3})) << mask;
    EXPECT_FALSE(passes(graph, {mask, -3.01})) << mask;
    EXPECT_EQ(graph.sharpness.sharp, 2U) << mask;
  }
}

TEST(GraphOracle, KeepsAnInfinityThroughAnOpWhoseSlopeGrowsWithIt) {
  Tensor constant = reals({0.3, 0.3});
  constant.is_constant = true;
  Subgraph graph{
      .tensors = {reals({-kInfinity, 1.3}), constant, reals(), reals()},
      .operators = {{.code = OpCode::SQUARED_DIFFERENCE, .inputs = {0, 1}, .outputs = {2}},
                    {.code = OpCode::SQUARED_DIFFERENCE, .inputs = {2, 1}, .outputs = {3}}},
      .inputs = {0},
      .outputs = {3}};
  const GraphTrial trial = make_graph_trial(case_of(std::move(graph)), {}).value();
  EXPECT_TRUE(passes(trial, {kInfinity, 0.49}));
  EXPECT_FALSE(passes(trial, {NAN, 0.49}));
}

TEST(GraphOracle, LeavesOpenAnOutputThatItCannotBound) {
  const GraphTrial graph =
      chain({OpCode::TANH, OpCode::L2_NORMALIZATION}, {reals({1, 2}), reals(), reals()});
  EXPECT_TRUE(passes(graph, {5, NAN}));
  EXPECT_EQ(graph.sharpness.values, 2U);
  EXPECT_EQ(graph.sharpness.judged, 0U);
}

TEST(GraphOracle, NamesTheOperatorThatItCannotFollow) {
  const GraphTrial graph = chain({OpCode::RELU, OpCode::CUSTOM}, {reals({1, 2}), reals(), reals()});
  EXPECT_EQ(graph.trial.expectation.tier, Tier::kExtreme);
  EXPECT_TRUE(graph.trial.expectation.reason.starts_with("operator 1 "))
      << graph.trial.expectation.reason;
}

}  // namespace
}  // namespace litecheck::oracle
