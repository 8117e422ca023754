#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kLeakyReluDigest(OpCode::LEAKY_RELU, 0x165882c68b998fce);
const PinnedDigest kHardSwishDigest(OpCode::HARD_SWISH, 0x67294deebab6db83);
const PinnedDigest kLogisticDigest(OpCode::LOGISTIC, 0xe75c36fedf933d20);
const PinnedDigest kTanhDigest(OpCode::TANH, 0x6b6533fccdcb5924);
const PinnedDigest kSoftmaxDigest(OpCode::SOFTMAX, 0xfd98377076e4b550);

TEST_P(NamedCase, CurvesAtKnownPoints) {
  const Tensor input = coded(INT8, {3}, {-1, 0, 2});
  // 0.26894, 0.5 and 0.88080 of 256; -0.76159, 0 and 0.96403 of 128.
  expect_outputs({OpCode::LOGISTIC}, {input}, {coded(INT8, {3}, {-59, 0, 97}, 0x1p-8F, -128)});
  expect_outputs({OpCode::TANH}, {input}, {coded(INT8, {3}, {-97, 0, 123}, 0x1p-7F)});
  // -1/3, 0 and 5/3, in steps of 1/16.
  expect_outputs({OpCode::HARD_SWISH}, {input}, {coded(INT8, {3}, {-5, 0, 27}, 0x1p-4F)});
  expect_outputs(with_options(OpCode::LEAKY_RELU, schema::LeakyReluOptionsT{.alpha = 0.25}),
                 {input}, {coded(INT8, {3}, {-2, 0, 16}, 0.125)});
}

TEST_P(NamedCase, SoftmaxNormalizesEachRow) {
  // A gap of 2 at beta 1/2 gives 0.26894 and 0.73106.
  expect_outputs(with_options(OpCode::SOFTMAX, schema::SoftmaxOptionsT{.beta = 0.5}),
                 {coded(UINT8, {2, 2}, {1, 3, 9, 9})},
                 {coded(UINT8, {2, 2}, {69, 187, 128, 128}, 0x1p-8F)});
}

TEST_P(NamedCase, SoftmaxToInt16TakesTheScaleOfOldConverters) {
  // A fifth of 65535 is 13107.
  expect_outputs(with_options(OpCode::SOFTMAX, schema::SoftmaxOptionsT{.beta = 1}),
                 {coded(INT8, {5}, Values(5, 7))},
                 {coded(INT16, {5}, Values(5, 13107 - 32768), 1.0F / 65535, -32768)});
}

}  // namespace
}  // namespace litecheck::cases
