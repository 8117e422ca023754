#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kFillDigest(OpCode::FILL, 0xc60da0609fc24824);
const PinnedDigest kZerosLikeDigest(OpCode::ZEROS_LIKE, 0x10d345ab4b2d1575);
const PinnedDigest kBroadcastToDigest(OpCode::BROADCAST_TO, 0xb5f6d4fa62db5953);
const PinnedDigest kTileDigest(OpCode::TILE, 0x3412383a426fa810);

TEST_P(NamedCase, FillTakesItsShapeFirst) {
  expect_outputs({OpCode::FILL}, {indices({1, 3}), real({}, {-2})}, {real({1, 3}, {-2, -2, -2})});
  expect_outputs({OpCode::FILL}, {indices({}), whole(BOOL, {}, {1})}, {whole(BOOL, {}, {1})});
  expect_refusal({OpCode::FILL}, {indices({1}), real({1}, {1})}, {real({1}, {})}, "scalar");
}

TEST_P(NamedCase, ZerosLikeWritesTheZeroPoint) {
  expect_outputs({OpCode::ZEROS_LIKE}, {coded(INT8, {2}, {5, 6}, 1, -3)},
                 {coded(INT8, {2}, {-3, -3}, 1, -3)});
}

TEST_P(NamedCase, BroadcastToAlignsTheLastAxes) {
  const Tensor column = real({2, 1}, {1, 2});
  expect_outputs({OpCode::BROADCAST_TO}, {column, indices({2, 2, 2})},
                 {real({2, 2, 2}, {1, 1, 2, 2, 1, 1, 2, 2})});
  expect_outputs({OpCode::BROADCAST_TO}, {column, indices({2, 0})}, {real({2, 0}, {})});
  // Only the input is stretched.
  expect_refusal({OpCode::BROADCAST_TO}, {column, indices({1, 2})}, {real({1, 2}, {})},
                 "does not broadcast");
}

TEST_P(NamedCase, TileRepeatsWholeAxesNotElements) {
  const Tensor input = real({2, 2}, {1, 2, 3, 4});
  expect_outputs({OpCode::TILE}, {input, indices({1, 2})},
                 {real({2, 4}, {1, 2, 1, 2, 3, 4, 3, 4})});
  expect_outputs({OpCode::TILE}, {input, constant(whole(INT64, {2}, {2, 1}))},
                 {real({4, 2}, {1, 2, 3, 4, 1, 2, 3, 4})});
  expect_refusal({OpCode::TILE}, {input, indices({1, -1})}, {input}, "negative");
}

}  // namespace
}  // namespace litecheck::cases
