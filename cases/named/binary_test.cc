#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kAddDigest(OpCode::ADD, 0x2d6d764f33f2bb82);
const PinnedDigest kSubDigest(OpCode::SUB, 0xb7e6beb18f9488d2);
const PinnedDigest kMulDigest(OpCode::MUL, 0xf763faafdaeba778);
const PinnedDigest kDivDigest(OpCode::DIV, 0xe87ae782a8dd8882);
const PinnedDigest kMinimumDigest(OpCode::MINIMUM, 0xf7c0de567d65e624);
const PinnedDigest kMaximumDigest(OpCode::MAXIMUM, 0x00bdeb3b031d1a12);
const PinnedDigest kPreluDigest(OpCode::PRELU, 0xf366f09745566242);
const PinnedDigest kSquaredDifferenceDigest(OpCode::SQUARED_DIFFERENCE, 0x5f002bd10aed0ef0);

TEST_P(NamedCase, QuantizedArithmeticAlignsItsScales) {
  // The operands stand for (5, -3) and (2, 4).
  const std::vector inputs{coded(INT8, {2}, {20, 4}, 0.5, 10), coded(INT8, {2}, {-4, -3}, 2, -5)};
  expect_outputs({OpCode::ADD}, inputs, {coded(INT8, {2}, {8, 2}, 1, 1)});
  expect_outputs({OpCode::SUB}, inputs, {coded(INT8, {2}, {12, -28}, 0.25)});
  expect_outputs({OpCode::MUL}, inputs, {coded(INT8, {2}, {5, -6}, 2)});
  expect_outputs({OpCode::SQUARED_DIFFERENCE}, inputs, {coded(INT8, {2}, {-119, -79}, 1, -128)});
  expect_outputs({OpCode::PRELU}, inputs, {coded(INT8, {2}, {5, -12})});
}

TEST_P(NamedCase, MulSaturatesPastSixteenBits) {
  expect_outputs({OpCode::MUL}, {coded(UINT8, {1}, {200}), coded(UINT8, {}, {200})},
                 {coded(UINT8, {1}, {255})});
}

TEST_P(NamedCase, MinimumAndMaximumBroadcastAVector) {
  const std::vector inputs{whole(INT32, {2, 1}, {1, 5}), whole(INT32, {2}, {0, 3})};
  expect_outputs({OpCode::MINIMUM}, inputs, {whole(INT32, {2, 2}, {0, 1, 0, 3})});
  expect_outputs({OpCode::MAXIMUM}, inputs, {whole(INT32, {2, 2}, {1, 3, 5, 5})});
}

TEST_P(NamedCase, DivOfSmallQuotientsIsZero) {
  // These need a right shift past 31. 7/8 rounds to 1.
  expect_outputs({OpCode::DIV},
                 {coded(UINT8, {4}, {1, 1, 0, 7}), coded(UINT8, {4}, {8, 255, 200, 8})},
                 {coded(UINT8, {4}, {0, 0, 0, 1})});
}

TEST_P(NamedCase, DivTestsTheZeroPointNotTheCodeZero) {
  // 6 and -9 over 4 are 1.5 and -2.25: 6 and -9 steps of 1/4, from the zero point 1.
  const Tensor left = coded(INT8, {2}, {-113, -128}, 1, -119);
  expect_outputs({OpCode::DIV}, {left, coded(INT8, {}, {0}, 2, -2)},
                 {coded(INT8, {2}, {7, -8}, 0.25, 1)});
  expect_refusal({OpCode::DIV}, {left, coded(INT8, {}, {-2}, 2, -2)}, {left}, "divisor is zero");
}

TEST_P(NamedCase, DivStretchesBothOperandsAtRankSix) {
  expect_outputs({OpCode::DIV}, {real({2, 1, 1, 1, 1, 1}, {12, 24}), real({3, 1}, {1, 2, 4})},
                 {real({2, 1, 1, 1, 3, 1}, {12, 6, 3, 24, 12, 6})});
}

TEST_P(NamedCase, DivOfInt32TruncatesTowardZero) {
  const std::vector inputs{whole(INT32, {3}, {-7, 7, INT32_MAX}), whole(INT32, {3}, {2, -2, 2})};
  expect_outputs({OpCode::DIV}, inputs, {whole(INT32, {3}, {-3, -3, 1073741823})});
  expect_outputs(with_options(OpCode::DIV, schema::DivOptionsT{.fused_activation_function =
                                                                   Activation::RELU_N1_TO_1}),
                 inputs, {whole(INT32, {3}, {-1, -1, 1})});
}

TEST_P(NamedCase, DivRefusesWhatWouldTrap) {
  const Tensor lowest = whole(INT32, {}, {INT32_MIN});
  expect_refusal({OpCode::DIV}, {lowest, whole(INT32, {}, {-1})}, {lowest}, "overflows");
  expect_refusal({OpCode::DIV}, {lowest, whole(INT32, {}, {0})}, {lowest}, "divisor is zero");
  expect_refusal({OpCode::DIV}, {lowest, lowest}, {real({}, {})}, "float32, not int32");
  expect_refusal({OpCode::DIV}, {real({2}, {1, 1}), real({3}, {1, 1, 1})}, {real({3}, {})},
                 "broadcast");
}

}  // namespace
}  // namespace litecheck::cases
