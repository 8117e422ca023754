#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kPadDigest(OpCode::PAD, 0xb9b367d00b67e721);
const PinnedDigest kPadv2Digest(OpCode::PADV2, 0x8631a26bf8d0c691);

TEST_P(NamedCase, PadFillsWithTheZeroPointOrTheGivenValue) {
  const Tensor input = coded(INT8, {1}, {9}, 1, -3);
  const Tensor pads = constant(whole(INT64, {1, 2}, {1, 2}));
  expect_outputs({OpCode::PAD}, {input, pads}, {coded(INT8, {4}, {-3, 9, -3, -3}, 1, -3)});
  expect_outputs({OpCode::PADV2}, {input, pads, coded(INT8, {}, {7}, 1, -3)},
                 {coded(INT8, {4}, {7, 9, 7, 7}, 1, -3)});
}

}  // namespace
}  // namespace litecheck::cases
