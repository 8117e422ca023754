#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

TEST_P(NamedCase, ReluClampsFloats) {
  const Tensor input = real({4}, {-1, 0.5, 6, 7});
  expect_outputs({OpCode::RELU}, {input}, {real({4}, {0, 0.5, 6, 7})});
  expect_outputs({OpCode::RELU6}, {input}, {real({4}, {0, 0.5, 6, 6})});
}

TEST_P(NamedCase, Relu6TakesTheOutputsQuantization) {
  // The inputs stand for -5, 1.5, 6 and 20. A step of the output is 1/8, and 0 is at -100.
  expect_outputs({OpCode::RELU6}, {coded(INT8, {4}, {0, 13, 22, 50}, 0.5, 10)},
                 {coded(INT8, {4}, {-100, -88, -52, -52}, 0.125, -100)});
}

TEST_P(NamedCase, ReluSaturates) {
  expect_outputs({OpCode::RELU}, {coded(INT16, {3}, {-9, 100, 20000})},
                 {coded(INT16, {3}, {0, 200, 32767}, 0.5)});
  expect_outputs({OpCode::RELU}, {coded(UINT8, {2}, {0, 255}, 1, 5)},
                 {coded(UINT8, {2}, {200, 255}, 1, 200)});
}

TEST_P(NamedCase, ReluRefusesBrokenOutputs) {
  const Tensor input = coded(INT8, {2}, {1, 2});
  expect_refusal({OpCode::RELU}, {input}, {coded(INT8, {2}, {}, 0)}, "scale 0");
  expect_refusal({OpCode::RELU}, {input}, {coded(INT8, {1}, {})}, "shape");
  expect_refusal({OpCode::RELU}, {input}, {coded(UINT8, {2}, {})}, "uint8, not int8");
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
  expect_outputs(
      with_options(OpCode::DIV, schema::DivOptionsT{.activation = Activation::RELU_N1_TO_1}),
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
