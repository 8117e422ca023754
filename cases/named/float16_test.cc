#include <cmath>

#include "cases/generate/generator.h"
#include "cases/named/named_case.h"
#include "cases/ops/registry.h"
#include "kernels/plan.h"
#include "model/half_ops.h"
#include "oracle/compare.h"

namespace litecheck::cases {
namespace {

Tensor half(Shape shape, const Values& values) { return whole(FLOAT16, std::move(shape), values); }

TEST_P(NamedCase, DequantizeWidensEveryKindOfFloat16) {
  // The smallest and the largest denormal, 1 + 2^-10, the largest number and minus infinity.
  const Tensor weights{
      .type = FLOAT16,
      .shape = {5},
      .data = Buffer::copy_of(std::array<uint16_t, 5>{0x0001, 0x83FF, 0x3C01, 0x7BFF, 0xFC00})};
  const Tensor wide = real({5}, {0x1p-24, -1023 * 0x1p-24, 1 + 0x1p-10, 65504, -HUGE_VAL});
  expect_outputs({OpCode::DEQUANTIZE}, {weights}, {wide});
  expect_outputs({OpCode::DEQUANTIZE}, {constant(weights)}, {wide});
  expect_outputs({OpCode::DEQUANTIZE}, {half({}, {-2.5})}, {real({}, {-2.5})});
}

TEST_P(NamedCase, CodesGoToAndFromFloat16) {
  // (7 - 1) * 0.25 and (-128 - 1) * 0.25.
  const Tensor codes = coded(INT8, {2}, {7, -128}, 0.25F, 1);
  expect_outputs({OpCode::DEQUANTIZE}, {codes}, {half({2}, {1.5, -32.25})});
  expect_outputs({OpCode::QUANTIZE}, {half({2}, {1.5, -100})}, {codes});
}

TEST_P(NamedCase, Float16ResultsRoundToEven) {
  // From 2048 on the step is 2, so 2049 and 2051 are ties.
  expect_outputs({OpCode::ADD}, {half({3}, {1, 3, 1.5}), half({}, {2048})},
                 {half({3}, {2048, 2052, 2050})});
}

TEST_P(NamedCase, CastGoesToAndFromFloat16) {
  // As above. The last lies just over a tie.
  expect_outputs({OpCode::CAST}, {real({3}, {2049, 2051, 2049.25})},
                 {half({3}, {2048, 2052, 2050})});
  expect_outputs({OpCode::CAST}, {whole(INT32, {2}, {-2051, 7})}, {half({2}, {-2052, 7})});
  expect_outputs({OpCode::CAST}, {half({2}, {-2.75, 65504})}, {whole(INT32, {2}, {-2, 65504})});
}

TEST_P(NamedCase, Float16OperandsKeepTheirPlacesAmongOthers) {
  expect_outputs({OpCode::PADV2},
                 {half({2}, {1, 2}), constant(whole(INT32, {1, 2}, {1, 0})), half({}, {-0.5})},
                 {half({3}, {-0.5, 1, 2})});
  expect_outputs({OpCode::GREATER}, {half({2}, {1 + 0x1p-10, 1}), half({}, {1})},
                 {whole(BOOL, {2}, {1, 0})});
}

TEST_P(NamedCase, Float16DoesNotMixWithFloat32) {
  expect_refusal({OpCode::ADD}, {half({1}, {1}), real({1}, {1})}, {half({1}, {})}, "float16");
  expect_refusal({OpCode::NEG}, {half({1}, {1})}, {real({1}, {})}, "float16");
  expect_refusal({OpCode::DEQUANTIZE}, {half({1}, {1})}, {half({1}, {})}, "float16");
}

bool is_allowed(OpCode op, const std::vector<Tensor>& inputs, const Tensor& output) {
  const Subgraph graph = single_op_graph({op}, inputs, {{output.type, output.shape}});
  const oracle::Expectation expectation = oracle::expect(only_node(graph));
  EXPECT_TRUE(oracle::has_one_answer(expectation.tier)) << expectation.reason;
  return oracle::compare(expectation, std::array{output.data}).wrong == 0;
}

TEST(Float16, WideningMayNotFlushADenormal) {
  EXPECT_FALSE(is_allowed(OpCode::DEQUANTIZE, {half({1}, {0x1p-24})}, real({1}, {0})));
}

TEST(Float16, WhatIsMovedOrPickedIsExact) {
  const double next = 2 - 0x1p-10;
  EXPECT_FALSE(is_allowed(OpCode::SQUEEZE, {half({2}, {2, 0})}, half({2}, {next, 0})));
  EXPECT_FALSE(is_allowed(OpCode::SQUEEZE, {half({2}, {2, 0x1p-24})}, half({2}, {2, 0})));
  EXPECT_FALSE(is_allowed(OpCode::MAXIMUM, {half({}, {2}), half({}, {1})}, half({}, {next})));
}

TEST(Float16, ASumThatIsCutOffFails) {
  EXPECT_FALSE(is_allowed(OpCode::ADD, {half({}, {2048}), half({}, {1.5})}, half({}, {2048})));
}

TEST(Float16, ACastMayNotRoundATieAwayFromZero) {
  EXPECT_FALSE(is_allowed(OpCode::CAST, {real({}, {2049})}, half({}, {2050})));
}

// XNNPACK's clamps its input, and so never gives less than 2^-15.
TEST(Float16, AnExponentialThatVanishesMayBeAnyDenormal) {
  EXPECT_TRUE(is_allowed(OpCode::EXP, {half({2}, {-20, -1000})}, half({2}, {0x1p-15, 0x1p-15})));
}

TEST(Float16, HasNoKernelLevelCall) {
  const Subgraph graph = single_op_graph({OpCode::RELU}, {half({1}, {1})}, {half({1}, {})});
  EXPECT_FALSE(kernels::plan_node(only_node(graph), kernels::Rounding::kDouble));
}

TEST(Float16, IsJudgedNoMoreLooselyThanFloat32InHalfPrecision) {
  for (const OpCases& op : all_ops()) {
    for (uint64_t index = 0; index < 10 && takes_half(op.code); ++index) {
      SCOPED_TRACE(std::format("{} case {}", op_name(op.code), index));
      const Trial trial = generate({11, op.code, FLOAT16}, index).value();
      const Trial wide =
          oracle::make_trial(float32_form(trial.node()), {.is_half_precision = true});
      if (!oracle::has_one_answer(wide.expectation.tier)) continue;
      const oracle::ExpectedOutput& expected = trial.expectation.outputs[0];
      for (size_t i = 0; i < expected.bounds.size(); ++i)
        ASSERT_LE(expected.bounds[i], wide.expectation.outputs[0].bounds[i]);
    }
  }
}

}  // namespace
}  // namespace litecheck::cases
