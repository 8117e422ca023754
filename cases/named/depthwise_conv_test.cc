#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kDepthwiseConv2DDigest(OpCode::DEPTHWISE_CONV_2D, 0x1ab6c3609e4f3d20);

struct Geometry {
  Padding padding = Padding::VALID;
  int32_t stride_w = 1;
  int32_t dilation_w = 1;
  Activation activation = Activation::NONE;
  int32_t depth_multiplier = 1;
};

Operator depthwise(Geometry geometry = {}) {
  return with_options(
      OpCode::DEPTHWISE_CONV_2D,
      schema::DepthwiseConv2DOptionsT{.padding = geometry.padding,
                                      .stride_w = geometry.stride_w,
                                      .stride_h = 1,
                                      .depth_multiplier = geometry.depth_multiplier,
                                      .fused_activation_function = geometry.activation,
                                      .dilation_w_factor = geometry.dilation_w});
}

TEST_P(NamedCase, DepthwiseSamePaddingCountsTheDilation) {
  // The filter spans 5, so two cells pad each end: y[i] = x[i-2] + 10 x[i] + 100 x[i+2].
  expect_outputs(depthwise({.padding = Padding::SAME, .dilation_w = 2}),
                 {real({1, 1, 4, 1}, {1, 2, 3, 4}), real({1, 1, 3, 1}, {1, 10, 100})},
                 {real({1, 1, 4, 1}, {310, 420, 31, 42})});
}

TEST_P(NamedCase, DepthwiseOddPaddingGoesToTheEnd) {
  // Windows start at 0 and 2. Padding in front would give 210 and 432.
  expect_outputs(depthwise({.padding = Padding::SAME, .stride_w = 2}),
                 {real({1, 1, 4, 1}, {1, 2, 3, 4}), real({1, 1, 3, 1}, {1, 10, 100})},
                 {real({1, 1, 2, 1}, {321, 43})});
}

TEST_P(NamedCase, DepthwiseStridePastTheFilterNeedsNoPadding) {
  // Windows start at 0 and 3, and the last cell is never read.
  expect_outputs(depthwise({.padding = Padding::SAME, .stride_w = 3}),
                 {real({1, 1, 6, 1}, {1, 2, 3, 4, 5, 6}), real({1, 1, 2, 1}, {1, 10})},
                 {real({1, 1, 2, 1}, {21, 54})});
}

TEST_P(NamedCase, DepthwiseCopiesOfAChannelLieTogether) {
  // Channel c reads input c / 2, not c % 2. Each batch has its own rows.
  expect_outputs(depthwise({.depth_multiplier = 2}),
                 {real({2, 1, 1, 2}, {1, 10, 2, 20}), real({1, 1, 1, 4}, {1, 2, 3, 4}),
                  real({4}, {0.5, 0, 0, -1})},
                 {real({2, 1, 1, 4}, {1.5, 2, 30, 39, 2.5, 4, 60, 79})});
}

TEST_P(NamedCase, DepthwisePadsWithTheZeroPoint) {
  // The inputs stand for 2 and 4, the weights for 1 and 2. Sums: 2 + 8, and 4 + padding; plus 3.
  expect_outputs(depthwise({.padding = Padding::SAME}),
                 {coded(UINT8, {1, 1, 2, 1}, {102, 104}, 1, 100),
                  coded(UINT8, {1, 1, 2, 1}, {129, 130}, 1, 128), whole(INT32, {1}, {3})},
                 {coded(UINT8, {1, 1, 2, 1}, {63, 57}, 1, 50)});
}

TEST_P(NamedCase, DepthwiseInt8AppliesTheFusedActivation) {
  // 4, 40 and -8 steps of 0.5. RELU6 allows 0 to 12 steps, from the zero point -10.
  expect_outputs(depthwise({.activation = Activation::RELU6}),
                 {coded(INT8, {1, 1, 3, 1}, {1, 10, -2}), coded(INT8, {1, 1, 1, 1}, {2})},
                 {coded(INT8, {1, 1, 3, 1}, {-6, 2, -10}, 0.5, -10)});
}

TEST_P(NamedCase, DepthwiseChannelsHaveTheirOwnMultipliers) {
  // Both sums are 5. Times 1/4 that is 1.25, which double rounding lifts to 2; times 2 it is 10.
  Tensor filter = coded(INT8, {1, 1, 1, 2}, {5, 5});
  filter.quantization = {{0.25, 2}, {0, 0}, 3};
  const std::vector inputs{coded(INT8, {1, 1, 1, 2}, {-127, -127}, 1, -128), filter};
  expect_outputs(depthwise(), inputs, {coded(INT8, {1, 1, 1, 2}, {2, 10})});
  expect_outputs(depthwise(), inputs, {coded(INT8, {1, 1, 1, 2}, {1, 10})},
                 kernels::Rounding::kSingle);
}

TEST_P(NamedCase, Depthwise16x8SumsPast32BitsWithoutABias) {
  // 600 * 32767 * 127 = 2,496,845,400, and over 2^17 that is 19049.42.
  expect_outputs(depthwise(),
                 {coded(INT16, {1, 1, 600, 1}, Values(600, 32767)),
                  coded(INT8, {1, 1, 600, 1}, Values(600, 127))},
                 {coded(INT16, {1, 1, 1, 1}, {19049}, 0x1p17F)});
}

TEST_P(NamedCase, Depthwise16x8CutsTheMultiplierTo15Bits) {
  // 1/3 becomes 21845 / 65536, so 98,000 gives 32666.17 where the real value is 32666.67.
  expect_outputs(depthwise(),
                 {coded(INT16, {1, 1, 1, 1}, {1000}), coded(INT8, {1, 1, 1, 1}, {100}),
                  whole(INT64, {1}, {-2000})},
                 {coded(INT16, {1, 1, 1, 1}, {32666}, 3)});
}

TEST_P(NamedCase, DepthwiseRefusesBrokenOperands) {
  const Tensor one = coded(INT8, {1, 1, 1, 1}, {1});
  const Tensor two = coded(INT8, {1, 1, 1, 2}, {1, 1});
  Tensor wrong_axis = two;
  wrong_axis.quantization = {{1, 2}, {0, 0}, 0};
  expect_refusal(depthwise({.stride_w = 0}), {one, one}, {one}, "stride 0");
  expect_refusal(depthwise(), {one, coded(INT8, {1, 1, 1, 1}, {1}, 1, 3)}, {one}, "zero points");
  expect_refusal(depthwise(), {one, wrong_axis}, {two}, "axis 3");
  expect_refusal(depthwise(), {two, one}, {one}, "not a multiple");
  expect_refusal(depthwise(), {one, two}, {one}, "output's shape");
  expect_refusal({OpCode::DEPTHWISE_CONV_2D}, {one, one}, {one}, "options");
}

}  // namespace
}  // namespace litecheck::cases
