#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kFullyConnectedDigest(OpCode::FULLY_CONNECTED, 0xc8d6bc6b14e37a56);
const PinnedDigest kBatchMatmulDigest(OpCode::BATCH_MATMUL, 0xe440c78c765e2d7e);

TEST_P(NamedCase, FullyConnectedFlattensAndAppliesTheWeightsZeroPoint) {
  // Rows (1, 2) and (3, 4); the weights stand for (1, 10); the bias is 5.
  expect_outputs({OpCode::FULLY_CONNECTED},
                 {coded(INT8, {4, 1}, {1, 2, 3, 4}), coded(INT8, {1, 2}, {4, 13}, 1, 3),
                  whole(INT32, {1}, {5})},
                 {coded(INT8, {2, 1}, {26, 48})});
}

TEST_P(NamedCase, BatchMatMulBroadcastsAndTransposes) {
  // The right operand is stored as rows (1, 10) and (0, 1), and serves both batches.
  expect_outputs(with_options(OpCode::BATCH_MATMUL, schema::BatchMatMulOptionsT{.adj_y = true}),
                 {real({2, 1, 2}, {1, 2, 3, 4}), real({2, 2}, {1, 10, 0, 1})},
                 {real({2, 1, 2}, {21, 2, 43, 4})});
}

}  // namespace
}  // namespace litecheck::cases
