#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"
#include "oracle/compare.h"

namespace litecheck::cases::plain_binary_cases {
namespace {

using enum OpCode;

const PinnedDigest kFloorDivDigest(OpCode::FLOOR_DIV, 0xe9f0b17fb8fe258a);
const PinnedDigest kFloorModDigest(OpCode::FLOOR_MOD, 0x0707371787cb616c);
const PinnedDigest kPowDigest(OpCode::POW, 0x8434f1aeefe7ef80);

const Derivation kBound({FLOOR_DIV, FLOOR_MOD, POW}, [](const Node& node, const Values& results) {
  const Values left = operand_values(node, 0);
  const Values right = operand_values(node, 1);
  return for_each_result(results, [&](size_t i, double y) {
    if (node.output().type != FLOAT32) return 0.0;
    double bound = 0x1p-126;
    // As 0, such an operand gives a result of 0 or 1.
    if (is_denormal(left[i]) || is_denormal(right[i])) bound += 1 + std::abs(y);
    if (node.code() == FLOOR_MOD) return bound + kU * std::abs(y);
    if (node.code() == POW)
      return bound + (y == 0 ? 0 : (4 + std::abs(right[i])) * kU * std::abs(y));
    const double quotient = left[i] / right[i];
    const double rounding = kU * std::abs(quotient) + 0x1p-126;
    return bound + (std::ceil(quotient) - quotient <= rounding ? std::max(0.5, rounding) : 0);
  });
});

oracle::Expectation expectation_for(OpCode op, const Tensor& left, const Tensor& right) {
  const Subgraph graph =
      single_op_graph({op}, {left, right}, {{.type = left.type, .shape = left.shape}});
  return oracle::expect(only_node(graph));
}

bool passes(OpCode op, double left, double right, double result) {
  const oracle::Expectation expectation = expectation_for(op, real({}, {left}), real({}, {right}));
  EXPECT_TRUE(oracle::has_one_answer(expectation.tier)) << expectation.reason;
  return oracle::compare(expectation, std::array{real({}, {result}).data}).wrong == 0;
}

TEST_P(NamedCase, FloorDivRoundsDownAndFloorModTakesTheDivisorsSign) {
  for (const DataType type : {FLOAT32, INT8, INT32}) {
    const std::vector inputs{whole(type, {5}, {7, -7, 7, -7, -6}),
                             whole(type, {5}, {2, 2, -2, -2, 3})};
    expect_outputs({FLOOR_DIV}, inputs, {whole(type, {5}, {3, -4, -4, 3, -2})});
    expect_outputs({FLOOR_MOD}, inputs, {whole(type, {5}, {1, 1, -1, -1, 0})});
  }
  // A processor's division traps on the second pair.
  expect_outputs({FLOOR_MOD}, {int64s({INT64_MAX, INT64_MIN}), int64s({10, -1})}, {int64s({7, 0})});
}

TEST_P(NamedCase, PowTakesNegativeBasesAndZero) {
  expect_outputs({POW}, {real({5}, {-2, 4, 0, 0, 2}), real({5}, {3, -0.5, 0, -1, -HUGE_VAL})},
                 {real({5}, {-8, 0.5, 1, HUGE_VAL, 0})});
  // 3^19 needs 31 bits, which float32 lacks.
  expect_outputs({POW}, {whole(INT32, {3}, {3, -2, -1}), whole(INT32, {3}, {19, 31, INT32_MAX})},
                 {whole(INT32, {3}, {1162261467, INT32_MIN, -1})});
}

TEST_P(NamedCase, PlainIntegerOpsRefuseWhatHasNoAnswer) {
  const auto one = [](double value) { return whole(INT32, {}, {value}); };
  expect_refusal({FLOOR_DIV}, {one(1), one(0)}, {one(0)}, "divisor is zero");
  expect_refusal({POW}, {one(2), one(-1)}, {one(0)}, "exponent is negative");
  const Tensor code = coded(INT8, {}, {1});
  expect_refusal({FLOOR_MOD}, {code, code}, {code}, "without a scale");
}

TEST_P(NamedCase, ArithmeticOnInt64IsExact) {
  // As doubles, all three of the first row are 2^62.
  constexpr int64_t kLarge = int64_t{1} << 62;
  const std::vector inputs{int64s({kLarge + 1, -3}), int64s({kLarge - 2, 1})};
  expect_outputs({ADD}, inputs, {int64s({INT64_MAX, -2})});
  expect_outputs({MINIMUM}, inputs, {int64s({kLarge - 2, -3})});
  expect_outputs({MAXIMUM}, inputs, {int64s({kLarge + 1, 1})});
  expect_outputs(
      with_options(SUB, schema::SubOptionsT{.fused_activation_function = Activation::RELU}), inputs,
      {int64s({3, 0})});
  expect_outputs({MUL}, {int64s({(int64_t{1} << 53) + 1}), int64s({-3})},
                 {int64s({-(int64_t{3} << 53) - 3})});
}

TEST(PlainIntegers, HaveNoAgreedAnswerPastTheirType) {
  EXPECT_EQ(expectation_for(ADD, int64s({INT64_MAX}), int64s({1})).tier, oracle::Tier::kExtreme);
  EXPECT_EQ(expectation_for(FLOOR_DIV, whole(INT8, {}, {-128}), whole(INT8, {}, {-1})).tier,
            oracle::Tier::kExtreme);
  EXPECT_EQ(expectation_for(POW, whole(INT32, {}, {2}), whole(INT32, {}, {31})).tier,
            oracle::Tier::kExtreme);
}

TEST(FloorDiv, MayRoundItsQuotientFirst) {
  // The float 0.1 is a little above a tenth, so the quotient is just below 10.
  for (const double result : {8, 9, 10, 11})
    EXPECT_EQ(passes(FLOOR_DIV, 1, 0.1, result), result == 9 || result == 10) << result;
  EXPECT_FALSE(passes(FLOOR_DIV, 5, 0.5, 9));
}

TEST(FloatArithmetic, MayTakeADenormalOperandForZero) {
  EXPECT_TRUE(passes(MUL, 0x1p-130, 0x1p100, 0x1p-30));
  EXPECT_TRUE(passes(MUL, 0x1p-130, 0x1p100, 0));
  EXPECT_FALSE(passes(MUL, 0x1p-126, 0x1p100, 0));
  // As 0 it would give NaN.
  EXPECT_EQ(expectation_for(MUL, real({}, {0x1p-130}), real({}, {HUGE_VAL})).tier,
            oracle::Tier::kExtreme);
}

}  // namespace
}  // namespace litecheck::cases::plain_binary_cases
