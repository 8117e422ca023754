#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kQuantizeDigest(OpCode::QUANTIZE, 0x78036afc19a75fde);
const PinnedDigest kDequantizeDigest(OpCode::DEQUANTIZE, 0x04ea3c046fecc351);

TEST_P(NamedCase, QuantizeRoundsAndSaturates) {
  expect_outputs({OpCode::QUANTIZE}, {real({3}, {0.9, -0.3, 99})},
                 {coded(INT8, {3}, {5, 2, 127}, 0.5, 3)});
  expect_outputs({OpCode::QUANTIZE}, {coded(INT8, {2}, {-128, 127})},
                 {coded(UINT8, {2}, {0, 255}, 1, 128)});
  expect_outputs({OpCode::QUANTIZE}, {coded(INT16, {1}, {30000})},
                 {coded(INT32, {1}, {120000}, 0.25)});
  expect_outputs({OpCode::DEQUANTIZE}, {coded(UINT8, {2}, {0, 255}, 0.5, 5)},
                 {real({2}, {-2.5, 125})});
}

TEST_P(NamedCase, QuantizeTakesTheInt16ThatSoftmaxGives) {
  // 0, 1/2 and 3/4, in steps of 2^-12.
  expect_outputs({OpCode::QUANTIZE}, {coded(INT16, {3}, {-32768, 0, 16384}, 0x1p-16F, -32768)},
                 {coded(INT32, {3}, {0, 2048, 3072}, 0x1p-12F)});
}

}  // namespace
}  // namespace litecheck::cases
