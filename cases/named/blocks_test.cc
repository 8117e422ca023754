#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kSpaceToBatchNdDigest(OpCode::SPACE_TO_BATCH_ND, 0xd5d6fcf63853ead8);
const PinnedDigest kBatchToSpaceNdDigest(OpCode::BATCH_TO_SPACE_ND, 0xb3bcfed7bffc15ea);
const PinnedDigest kSpaceToDepthDigest(OpCode::SPACE_TO_DEPTH, 0x1893f0042aecfc43);
const PinnedDigest kDepthToSpaceDigest(OpCode::DEPTH_TO_SPACE, 0x98cc2549d260d5c9);

TEST_P(NamedCase, BlocksGoToBatchesCellByCell) {
  // Padded in front, the batches are (0, 1) and (0, 2). Both first cells come before the second
  // ones.
  const Tensor space = real({2, 1, 1}, {1, 2});
  const Tensor batched = real({4, 1, 1}, {0, 0, 1, 2});
  const Tensor margins = constant(whole(INT32, {1, 2}, {1, 0}));
  expect_outputs({OpCode::SPACE_TO_BATCH_ND}, {space, indices({2}), margins}, {batched});
  expect_outputs({OpCode::BATCH_TO_SPACE_ND}, {batched, indices({2}), margins}, {space});
}

TEST_P(NamedCase, BlocksGoToChannelsByRowThenColumnThenChannel) {
  // Two blocks side by side, of pixels (n, -n).
  const Tensor space = real({1, 2, 4, 2}, {1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7, 8, -8});
  const Tensor deep = real({1, 1, 2, 8}, {1, -1, 2, -2, 5, -5, 6, -6, 3, -3, 4, -4, 7, -7, 8, -8});
  const auto to_depth = [](int32_t block) {
    return with_options(OpCode::SPACE_TO_DEPTH, schema::SpaceToDepthOptionsT{.block_size = block});
  };
  const auto to_space = [](int32_t block) {
    return with_options(OpCode::DEPTH_TO_SPACE, schema::DepthToSpaceOptionsT{.block_size = block});
  };
  expect_outputs(to_depth(2), {space}, {deep});
  expect_outputs(to_space(2), {deep}, {space});
  expect_refusal(to_depth(4), {space}, {deep}, "do not tile");
  expect_refusal(to_space(4), {deep}, {space}, "whole blocks");
}

}  // namespace
}  // namespace litecheck::cases
