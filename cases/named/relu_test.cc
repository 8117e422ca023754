#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kReluDigest(OpCode::RELU, 0xfc43d4557e33ca49);
const PinnedDigest kRelu6Digest(OpCode::RELU6, 0xe0dff6f35692125c);
const PinnedDigest kReluN1To1Digest(OpCode::RELU_N1_TO_1, 0xee704e8c856ed021);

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

TEST_P(NamedCase, ReluN1To1ClampsBothSides) {
  // -3, 0 and 2 become -1, 0 and 1, in steps of 1/2.
  expect_outputs({OpCode::RELU_N1_TO_1}, {coded(INT8, {3}, {-3, 0, 2})},
                 {coded(INT8, {3}, {-2, 0, 2}, 0.5)});
}

}  // namespace
}  // namespace litecheck::cases
