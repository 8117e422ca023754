#include "cases/named/derivation.h"
#include "cases/named/named_case.h"
#include "oracle/compare.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kGreaterDigest(OpCode::GREATER, 0x2e9718c8803bdcdf);
const PinnedDigest kEqualDigest(OpCode::EQUAL, 0x6bbe7e8e7bb72cd1);
const PinnedDigest kNotEqualDigest(OpCode::NOT_EQUAL, 0x8d2832ccb5cb961a);
const PinnedDigest kGreaterEqualDigest(OpCode::GREATER_EQUAL, 0xb9a878ffaba42ab9);
const PinnedDigest kLessDigest(OpCode::LESS, 0xff9d2e7657259144);
const PinnedDigest kLessEqualDigest(OpCode::LESS_EQUAL, 0x45f32be31ada87ff);
const PinnedDigest kLogicalAndDigest(OpCode::LOGICAL_AND, 0xfd35cd3ab3beac67);
const PinnedDigest kLogicalOrDigest(OpCode::LOGICAL_OR, 0x9eca330badfbaa9d);

// Either value is right only for floats that differ by a denormal, or for quantized values on two
// scales that lie within a step of both, and within 1.5 units of the runtimes' grid of 2^-8 or
// float32's rounding.
const Derivation kComparisonBound({OpCode::EQUAL, OpCode::NOT_EQUAL, OpCode::GREATER,
                                   OpCode::GREATER_EQUAL, OpCode::LESS, OpCode::LESS_EQUAL},
                                  [](const Node& node, const Values& results) {
                                    const Values left = operand_values(node, 0);
                                    const Values right = operand_values(node, 1);
                                    const auto [fine, coarse] =
                                        std::minmax({step(node.input(0)), step(node.input(1))});
                                    return for_each_result(results, [&](size_t i, double) {
                                      const double gap = std::abs(left[i] - right[i]);
                                      if (node.input(0).type == FLOAT32)
                                        return gap < 0x1p-125 ? 1 : 0;
                                      const double margin = std::max(
                                          0x1.8p-8, kU * (std::abs(left[i]) + std::abs(right[i])));
                                      return fine < coarse && gap < coarse && gap <= margin ? 1 : 0;
                                    });
                                  });

Tensor truths(const Values& values) {
  return whole(BOOL, {static_cast<int32_t>(values.size())}, values);
}

// Which of the bytes 0, 1 and 2 the oracle allows for one left value against one right value.
std::string answers_to_greater(const Tensor& left, const Tensor& right) {
  const Subgraph graph = single_op_graph({OpCode::GREATER}, {left, right}, {{.type = BOOL}});
  const oracle::Expectation expectation = oracle::expect(only_node(graph));
  std::string answers;
  for (const uint8_t byte : std::array<uint8_t, 3>{0, 1, 2}) {
    if (oracle::compare(expectation, std::array{Buffer::copy_of(std::array{byte})}).wrong == 0)
      answers += std::to_string(byte);
  }
  return answers;
}

TEST_P(NamedCase, GreaterIsFalseOnATie) {
  expect_outputs({OpCode::GREATER},
                 {real({4}, {1, 1 + 0x1p-23, 0, -2}), real({4}, {1, 1, -0.0, -1})},
                 {truths({0, 1, 0, 0})});
}

TEST_P(NamedCase, EachComparisonOnASmallerAnEqualAndALargerValue) {
  // Both kinds of 0 are equal. The codes stand for 1, 2 and 3 against 2.
  for (const std::vector<Tensor>& inputs :
       {std::vector{real({3}, {-HUGE_VAL, -0.0, 1}), real({}, {0})},
        std::vector{coded(INT8, {3}, {3, 5, 7}, 0.5, 1), coded(INT8, {}, {2})},
        std::vector{int64s({INT64_MAX - 2, INT64_MAX - 1, INT64_MAX}), int64s({INT64_MAX - 1})}}) {
    expect_outputs({OpCode::EQUAL}, inputs, {truths({0, 1, 0})});
    expect_outputs({OpCode::NOT_EQUAL}, inputs, {truths({1, 0, 1})});
    expect_outputs({OpCode::GREATER_EQUAL}, inputs, {truths({0, 1, 1})});
    expect_outputs({OpCode::LESS}, inputs, {truths({1, 0, 0})});
    expect_outputs({OpCode::LESS_EQUAL}, inputs, {truths({1, 1, 0})});
  }
}

TEST_P(NamedCase, AColumnAndARowOfBoolsGiveTheTruthTable) {
  const std::vector inputs{whole(BOOL, {2, 1}, {0, 1}), truths({0, 1})};
  expect_outputs({OpCode::LOGICAL_AND}, inputs, {whole(BOOL, {2, 2}, {0, 0, 0, 1})});
  expect_outputs({OpCode::LOGICAL_OR}, inputs, {whole(BOOL, {2, 2}, {0, 1, 1, 1})});
  expect_outputs({OpCode::EQUAL}, inputs, {whole(BOOL, {2, 2}, {1, 0, 0, 1})});
}

TEST_P(NamedCase, GreaterBroadcastsBothOperands) {
  // The column 1, 3 against the row 0, 1, 2.
  expect_outputs({OpCode::GREATER}, {whole(INT32, {2, 1}, {1, 3}), whole(INT32, {3}, {0, 1, 2})},
                 {whole(BOOL, {2, 3}, {1, 0, 0, 1, 1, 1})});
}

TEST_P(NamedCase, GreaterNeitherSubtractsNorRoundsIntegers) {
  // The first two differences overflow, and float32 cannot tell the last two values apart.
  expect_outputs(
      {OpCode::GREATER},
      {whole(INT32, {3}, {INT32_MAX, INT32_MIN, 0x1p24 + 1}), whole(INT32, {3}, {-1, 1, 0x1p24})},
      {truths({1, 0, 1})});
  // Equal as doubles; in the other order by their low halves; and with a difference that overflows.
  expect_outputs({OpCode::GREATER},
                 {int64s({INT64_MAX, int64_t{1} << 32, INT64_MIN}), int64s({INT64_MAX - 1, 1, 1})},
                 {truths({1, 1, 0})});
}

TEST_P(NamedCase, GreaterComparesRealValuesAndNotCodes) {
  // 5, 5 and -1 against 4, 6 and -2.
  expect_outputs(
      {OpCode::GREATER},
      {coded(UINT8, {3}, {20, 20, 8}, 0.5, 10), coded(UINT8, {3}, {102, 103, 99}, 2, 100)},
      {truths({1, 0, 1})});
  // 1 and -1 against 0.75 and -0.75.
  expect_outputs({OpCode::GREATER}, {coded(INT16, {2}, {1, -1}), coded(INT16, {2}, {3, -3}, 0.25)},
                 {truths({1, 0})});
}

TEST_P(NamedCase, GreaterRefusesMixedOperandsAndAnOutputThatIsNoBool) {
  const Tensor two = real({2}, {1, 2});
  expect_refusal({OpCode::GREATER}, {two, whole(INT32, {2}, {1, 2})}, {whole(BOOL, {2}, {})},
                 "int32, not float32");
  expect_refusal({OpCode::GREATER}, {two, two}, {real({2}, {})}, "float32, not bool");
  expect_refusal({OpCode::GREATER}, {two, two}, {whole(BOOL, {1}, {})}, "shape");
}

TEST(Greater, MayGoEitherWayOnlyWithinTheRoundingOfItsGrid) {
  // In units of the grid, 2^-8. A scale of 3/4 needs no right shift, and one of 2^-10 a shift of 9.
  // So values meet within 1 + 2^-10 units, and change places within 2^-10.
  const Tensor zero = coded(INT8, {}, {0}, 0.75);
  const auto units = [](double count) { return coded(INT8, {}, {4 * count}, 0x1p-10F); };
  EXPECT_EQ(answers_to_greater(units(1.25), zero), "1");
  EXPECT_EQ(answers_to_greater(units(1), zero), "01");
  EXPECT_EQ(answers_to_greater(units(0), zero), "01");
  EXPECT_EQ(answers_to_greater(units(-0.25), zero), "0");
}

TEST(Greater, TellsValuesAStepApartHoweverSmallTheStep) {
  const auto steps = [](double count, float scale) { return coded(INT8, {}, {count}, scale); };
  EXPECT_EQ(answers_to_greater(steps(1, 0x1p-12F), steps(0, 0x1p-12F)), "1");
  EXPECT_EQ(answers_to_greater(steps(5, 0.1F), steps(5, 0.1F)), "0");
  EXPECT_EQ(answers_to_greater(steps(2, 0x1p-13F), steps(0, 0x1p-12F)), "1");
  EXPECT_EQ(answers_to_greater(steps(1, 0x1p-13F), steps(0, 0x1p-12F)), "01");
}

TEST(Greater, MayTakeADenormalForZero) {
  EXPECT_EQ(answers_to_greater(real({}, {0x1p-127}), real({}, {0})), "01");
  EXPECT_EQ(answers_to_greater(real({}, {0x1p-126}), real({}, {0})), "1");
  EXPECT_EQ(answers_to_greater(real({}, {0}), real({}, {0x1p-127})), "0");
}

}  // namespace
}  // namespace litecheck::cases
