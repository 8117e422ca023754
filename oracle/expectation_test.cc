#include "oracle/expectation.h"

#include <cmath>

#include "model/test_support.h"
#include "oracle/bounds.h"
#include "oracle/compare.h"

namespace litecheck::oracle {
namespace {

using enum DataType;
using Codes = std::pair<double, double>;

Tensor vector_of(DataType type, const std::vector<double>& values, float scale = 1) {
  return {type,
          {static_cast<int32_t>(values.size())},
          holds_codes(type) ? Quantization::per_tensor(scale, 0) : Quantization{},
          from_doubles(type, values)};
}

Expectation expect_of(OpCode code, std::vector<Tensor> inputs, float output_scale = 1) {
  Tensor output = inputs[0];
  output.data = {};
  if (output.is_quantized()) output.quantization.scales = {output_scale};
  const Subgraph graph = single_op_graph({code}, std::move(inputs), {output});
  return expect(only_node(graph));
}

Codes allowed(const Expectation& expectation, size_t index) {
  const Interval interval = allowed_values(expectation.outputs[0], index);
  return {interval.low, interval.high};
}

TEST(Bounds, DoubleRoundingCostsHalfOfWhatTheShiftDrops) {
  EXPECT_EQ(double_rounding_error(0.75), 0);
  EXPECT_EQ(double_rounding_error(0.3), 0.25);
  EXPECT_EQ(double_rounding_error(0.01), 0x1p-7);
  // Formed in float32, these may land on either side of the power of two.
  EXPECT_EQ(double_rounding_error(0.5), 0.25);
  EXPECT_EQ(double_rounding_error(0.125 * (1 - 0x1p-24)), 0.125);
}

TEST(Expectation, AllowsWhatASumInFloatLosesWhereItsTermsCancel) {
  constexpr float kLeft = 0.0001821862F;
  constexpr float kRight = 0.00016622517F;
  constexpr float kOutput = 3.051851e-05F;
  const Expectation difference =
      expect_of(OpCode::SUB,
                {vector_of(INT16, {-24347}, kLeft), vector_of(INT16, {-26310}, kRight)}, kOutput);
  // The real result is -2041.481.
  EXPECT_EQ(std::rint(-24347 * (kLeft / kOutput) + 26310 * (kRight / kOutput)), -2042);
  EXPECT_EQ(allowed(difference, 0), Codes(-2042, -2041));
}

TEST(Expectation, AllowsTwoCodesOnlyNearATie) {
  // At a multiplier of 1/16 the bound is 0.5625.
  const Expectation relu = expect_of(OpCode::RELU, {vector_of(INT8, {22, 23, 24, 26})}, 16);
  EXPECT_EQ(allowed(relu, 0), Codes(1, 1));  // 1.375
  EXPECT_EQ(allowed(relu, 1), Codes(1, 2));  // 1.4375: double rounding gives 2.
  EXPECT_EQ(allowed(relu, 2), Codes(1, 2));  // 1.5
  EXPECT_EQ(allowed(relu, 3), Codes(2, 2));  // 1.625: truncation gives 1, and must fail.
  EXPECT_EQ(relu.tier, Tier::kTypical);
}

TEST(Expectation, ClampsAfterTheBound) {
  // 6 / 4 is a tie, so the limit may be either code. 6 / 5 is not.
  EXPECT_EQ(allowed(expect_of(OpCode::RELU6, {vector_of(INT8, {100})}, 4), 0), Codes(1, 2));
  EXPECT_EQ(allowed(expect_of(OpCode::RELU6, {vector_of(INT8, {100})}, 5), 0), Codes(1, 1));
  EXPECT_EQ(allowed(expect_of(OpCode::RELU6, {vector_of(INT8, {-2})}, 4), 0), Codes(0, 0));
}

TEST(Expectation, SaturationIsAnEdgeWithOneAnswer) {
  const Expectation relu = expect_of(OpCode::RELU, {vector_of(INT8, {100, 1, -100})}, 0.25);
  EXPECT_EQ(relu.tier, Tier::kEdge);
  EXPECT_EQ(relu.saturated, 1U);
  EXPECT_EQ(allowed(relu, 0), Codes(127, 127));
}

TEST(Expectation, WhatHasNoAgreedAnswerIsExtreme) {
  const auto tier_of_div = [](DataType type, double left, double right) {
    return expect_of(OpCode::DIV, {vector_of(type, {left}), vector_of(type, {right})}).tier;
  };
  EXPECT_EQ(tier_of_div(INT8, 1, 0), Tier::kExtreme);
  EXPECT_EQ(tier_of_div(FLOAT32, 1, 0), Tier::kExtreme);
  EXPECT_EQ(tier_of_div(FLOAT32, NAN, 1), Tier::kExtreme);
  EXPECT_EQ(tier_of_div(FLOAT32, 1e30, 1e-30), Tier::kExtreme);
  EXPECT_EQ(tier_of_div(INT32, INT32_MIN, -1), Tier::kExtreme);
  EXPECT_EQ(tier_of_div(INT32, INT32_MIN, 1), Tier::kTypical);
}

TEST(Expectation, ABrokenRuleIsMalformedButAnUnknownFormIsNot) {
  EXPECT_EQ(expect_of(OpCode::RELU, {vector_of(INT8, {1})}, 0).tier, Tier::kMalformed);
  EXPECT_EQ(expect_of(OpCode::DIV, {vector_of(INT8, {1}), vector_of(UINT8, {1})}).tier,
            Tier::kMalformed);
  // A runtime may offer more types than litecheck judges, and that must not count against it.
  EXPECT_EQ(expect_of(OpCode::TANH, {vector_of(INT64, {1})}).tier, Tier::kExtreme);
}

TEST(Expectation, AnOpOnAResourceIsNotJudged) {
  const Subgraph graph{.tensors = {{DataType::RESOURCE, {3}}, {DataType::FLOAT32, {3}}},
                       .operators = {{.code = OpCode::CAST, .inputs = {0}, .outputs = {1}}},
                       .inputs = {0},
                       .outputs = {1}};
  ASSERT_FALSE(check(only_node(graph)));
  EXPECT_EQ(expect(only_node(graph)).tier, Tier::kExtreme);
}

TEST(Judge, FloatDivisionMayRoundOnlyOnce) {
  const Expectation third =
      expect_of(OpCode::DIV, {vector_of(FLOAT32, {2}), vector_of(FLOAT32, {3})});
  const auto verdict_on = [&](float value) {
    return compare(third, std::array{Buffer::copy_of(std::array{value})});
  };
  EXPECT_EQ(verdict_on(2.0F / 3).wrong, 0U);
  EXPECT_EQ(verdict_on(std::nextafter(2.0F / 3, 1.0F)).wrong, 1U);
  EXPECT_FALSE(verdict_on(std::nextafter(2.0F / 3, 1.0F)).is_gross);
  EXPECT_TRUE(verdict_on(0.7F).is_gross);
  EXPECT_TRUE(verdict_on(NAN).is_gross);
}

TEST(Judge, PointsAtTheWorstElement) {
  const Expectation relu = expect_of(OpCode::RELU, {vector_of(INT8, {1, 2, 3})});
  const Comparison comparison =
      compare(relu, std::array{from_doubles(INT8, std::array{2.0, 2.0, 9.0})});
  EXPECT_EQ(std::tuple(comparison.wrong, comparison.index, comparison.is_gross),
            std::tuple(2U, 2U, true));
}

}  // namespace
}  // namespace litecheck::oracle
