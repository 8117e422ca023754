#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kPadDigest(OpCode::PAD, 0x1493c220b24a7cf3);
const PinnedDigest kPadv2Digest(OpCode::PADV2, 0xf47e4aa23c4ec542);
const PinnedDigest kMirrorPadDigest(OpCode::MIRROR_PAD, 0xa3fe42ce05e651cd);

TEST_P(NamedCase, PadFillsWithTheZeroPointOrTheGivenValue) {
  const Tensor input = coded(INT8, {1}, {9}, 1, -3);
  const Tensor pads = constant(whole(INT64, {1, 2}, {1, 2}));
  expect_outputs({OpCode::PAD}, {input, pads}, {coded(INT8, {4}, {-3, 9, -3, -3}, 1, -3)});
  expect_outputs({OpCode::PADV2}, {input, pads, coded(INT8, {}, {7}, 1, -3)},
                 {coded(INT8, {4}, {7, 9, 7, 7}, 1, -3)});
}

TEST_P(NamedCase, MirrorPadRepeatsTheEdgeOnlyIfSymmetric) {
  using enum schema::MirrorPadMode;
  const auto mirror_pad = [](schema::MirrorPadMode mode) {
    return with_options(OpCode::MIRROR_PAD, schema::MirrorPadOptionsT{.mode = mode});
  };
  const Tensor row = real({3}, {1, 2, 3});
  const Tensor pads = constant(whole(INT32, {1, 2}, {2, 1}));
  expect_outputs(mirror_pad(REFLECT), {row, pads}, {real({6}, {3, 2, 1, 2, 3, 2})});
  expect_outputs(mirror_pad(SYMMETRIC), {row, pads}, {real({6}, {2, 1, 1, 2, 3, 3})});
  const Tensor all = constant(whole(INT64, {1, 2}, {0, 3}));
  expect_outputs(mirror_pad(SYMMETRIC), {row, all}, {real({6}, {1, 2, 3, 3, 2, 1})});
  expect_refusal(mirror_pad(REFLECT), {row, all}, {real({6}, {})}, "more than there is to mirror");
}

}  // namespace
}  // namespace litecheck::cases
