#include <cmath>

#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kAveragePool2DDigest(OpCode::AVERAGE_POOL_2D, 0x5952c2c7478b7bf0);
const PinnedDigest kMaxPool2DDigest(OpCode::MAX_POOL_2D, 0x5a1690dc00033260);
const PinnedDigest kL2Pool2DDigest(OpCode::L2_POOL_2D, 0x50cc59af7f7a96d4);

// A pool along the width.
Operator pool(OpCode code, Padding padding, int32_t filter, int32_t stride,
              Activation activation = Activation::NONE) {
  return with_options(code, schema::Pool2DOptionsT{.padding = padding,
                                                   .stride_w = stride,
                                                   .stride_h = 1,
                                                   .filter_width = filter,
                                                   .filter_height = 1,
                                                   .fused_activation_function = activation});
}

TEST_P(NamedCase, AveragePoolLeavesPaddingOutOfTheDivisor) {
  // Three cells pad each end, so the windows hold 1..4, 1..5 and 2..5.
  expect_outputs(pool(OpCode::AVERAGE_POOL_2D, Padding::SAME, 7, 2),
                 {real({1, 1, 5, 1}, {1, 2, 3, 4, 5})}, {real({1, 1, 3, 1}, {2.5, 3, 3.5})});
}

TEST_P(NamedCase, AveragePoolRoundsTiesAwayFromTheCodeZero) {
  // 1.5 and -1.5, both below the zero point.
  expect_outputs(pool(OpCode::AVERAGE_POOL_2D, Padding::VALID, 2, 2),
                 {coded(INT8, {1, 1, 4, 1}, {1, 2, -1, -2}, 1, 50)},
                 {coded(INT8, {1, 1, 2, 1}, {2, -2}, 1, 50)});
}

TEST_P(NamedCase, AveragePoolSumsPast16Bits) {
  expect_outputs(pool(OpCode::AVERAGE_POOL_2D, Padding::VALID, 300, 1),
                 {coded(UINT8, {1, 1, 300, 1}, Values(300, 255))},
                 {coded(UINT8, {1, 1, 1, 1}, {255})});
}

TEST_P(NamedCase, MaxPoolOfNegativesIgnoresPadding) {
  // Two batches of two pixels of two channels.
  expect_outputs(pool(OpCode::MAX_POOL_2D, Padding::SAME, 2, 1),
                 {coded(INT16, {2, 1, 2, 2}, {-1, -8, -2, -7, -30, -3, -4, -5})},
                 {coded(INT16, {2, 1, 2, 2}, {-1, -7, -2, -7, -4, -3, -4, -5})});
}

TEST_P(NamedCase, MaxPoolAppliesTheFusedActivation) {
  // -1 to 1 is 4 steps each way from the zero point 100.
  expect_outputs(pool(OpCode::MAX_POOL_2D, Padding::VALID, 1, 1, Activation::RELU_N1_TO_1),
                 {coded(UINT8, {1, 1, 3, 1}, {0, 101, 200}, 0.25, 100)},
                 {coded(UINT8, {1, 1, 3, 1}, {96, 101, 104}, 0.25, 100)});
}

TEST_P(NamedCase, L2PoolDividesBeforeTheRoot) {
  // (1 + 49) / 2 = 25.
  expect_outputs(pool(OpCode::L2_POOL_2D, Padding::VALID, 2, 1), {real({1, 1, 2, 1}, {1, -7})},
                 {real({1, 1, 1, 1}, {5})});
}

TEST_P(NamedCase, PoolsTakeScalesOneFloatApartAndNoFurther) {
  const Operator max = pool(OpCode::MAX_POOL_2D, Padding::VALID, 1, 1);
  const Tensor input = coded(INT8, {1, 1, 1, 1}, {100}, 0.1F);
  expect_outputs(max, {input}, {coded(INT8, {1, 1, 1, 1}, {100}, std::nextafter(0.1F, 1.0F))});
  expect_refusal(max, {input}, {coded(INT8, {1, 1, 1, 1}, {}, 0.2F)}, "quantized differently");
}

TEST_P(NamedCase, PoolsRefuseBrokenOptions) {
  const Tensor one = coded(INT8, {1, 1, 1, 1}, {1});
  expect_refusal(pool(OpCode::L2_POOL_2D, Padding::VALID, 1, 1), {one}, {one},
                 "int8 is not supported");
  expect_refusal(pool(OpCode::MAX_POOL_2D, Padding::VALID, 1, 0), {one}, {one}, "stride 0");
  expect_refusal(pool(OpCode::MAX_POOL_2D, Padding::SAME, 0, 1), {one}, {one}, "filter extent 0");
  expect_refusal(pool(OpCode::MAX_POOL_2D, Padding::VALID, 5, 1), {one}, {one}, "does not fit");
}

}  // namespace
}  // namespace litecheck::cases
