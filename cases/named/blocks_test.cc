#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kSpaceToBatchNdDigest(OpCode::SPACE_TO_BATCH_ND, 0xbad5e8ac9563c6e9);
const PinnedDigest kBatchToSpaceNdDigest(OpCode::BATCH_TO_SPACE_ND, 0xcd0ea1faadda9c30);

TEST_P(NamedCase, BlocksGoToBatchesCellByCell) {
  // Padded in front, the batches are (0, 1) and (0, 2). Both first cells come before the second
  // ones.
  const Tensor space = real({2, 1, 1}, {1, 2});
  const Tensor batched = real({4, 1, 1}, {0, 0, 1, 2});
  const Tensor margins = constant(whole(INT32, {1, 2}, {1, 0}));
  expect_outputs({OpCode::SPACE_TO_BATCH_ND}, {space, indices({2}), margins}, {batched});
  expect_outputs({OpCode::BATCH_TO_SPACE_ND}, {batched, indices({2}), margins}, {space});
}

}  // namespace
}  // namespace litecheck::cases
