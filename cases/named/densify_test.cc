#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kDensifyDigest(OpCode::DENSIFY, 0xee13c0e753626b2c);

Tensor stored_in(std::vector<SparseLevel> levels, Tensor tensor) {
  tensor.sparsity = std::move(levels);
  return constant(std::move(tensor));
}

TEST_P(NamedCase, DensifyFillsRowsFromTheirSegments) {
  // The middle row stores nothing.
  const std::vector<SparseLevel> rows{{0, false, 3}, {1, false, 3, {0, 2, 2, 3}, {0, 2, 1}}};
  expect_outputs({OpCode::DENSIFY}, {stored_in(rows, real({3, 3}, {6, 9, -5}))},
                 {real({3, 3}, {6, 0, 9, 0, 0, 0, 0, -5, 0})});
  expect_outputs({OpCode::DENSIFY}, {stored_in(rows, whole(FLOAT16, {3, 3}, {65504, 0x1p-24, -5}))},
                 {whole(FLOAT16, {3, 3}, {65504, 0, 0x1p-24, 0, 0, 0, 0, -5, 0})});
  // What is left out is the code 0, and not the zero point.
  expect_outputs({OpCode::DENSIFY}, {stored_in(rows, coded(INT8, {3, 3}, {6, 9, -5}, 1, 4))},
                 {coded(INT8, {3, 3}, {6, 0, 9, 0, 0, 0, 0, -5, 0}, 1, 4)});
}

TEST_P(NamedCase, DensifyFollowsTheTraversalOrder) {
  // By column: only the last is there, and of that only row 0.
  const std::vector<SparseLevel> columns{{1, false, 3, {0, 1}, {2}}, {0, false, 2, {0, 1}, {0}}};
  expect_outputs({OpCode::DENSIFY}, {stored_in(columns, real({2, 3}, {7}))},
                 {real({2, 3}, {0, 0, 7, 0, 0, 0})});
  // The right of two blocks of 2x3, which is stored by column.
  const std::vector<SparseLevel> blocks{
      {0, false, 1}, {1, false, 2, {0, 1}, {1}}, {1, true, 3}, {0, true, 2}};
  expect_outputs({OpCode::DENSIFY}, {stored_in(blocks, real({2, 6}, {1, 2, 3, 4, 5, 6}))},
                 {real({2, 6}, {0, 0, 0, 1, 3, 5, 0, 0, 0, 2, 4, 6})});
}

TEST_P(NamedCase, FullyConnectedReadsSparseWeightsItself) {
  // In blocks of 1x2, the rows are (0, 0, 1, 2), nothing, and (3, 4, 0, 0).
  const std::vector<SparseLevel> blocks{
      {0, false, 3}, {1, false, 2, {0, 1, 1, 2}, {1, 0}}, {1, true, 2}};
  const Values input{1, 10, 2, -5};
  expect_outputs({OpCode::FULLY_CONNECTED},
                 {real({1, 4}, input), stored_in(blocks, real({3, 4}, {1, 2, 3, 4})),
                  constant(real({3}, {0, 7, 1}))},
                 {real({1, 3}, {-8, 7, 44})});
  expect_outputs({OpCode::FULLY_CONNECTED},
                 {coded(INT8, {1, 4}, input), stored_in(blocks, coded(INT8, {3, 4}, {1, 2, 3, 4}))},
                 {coded(INT8, {1, 3}, {-8, 0, 43})});
}

TEST_P(NamedCase, NoOtherOpReadsASparseTensor) {
  expect_refusal({OpCode::RELU}, {stored_in({{0, false, 2, {0, 1}, {1}}}, real({2}, {1}))},
                 {real({2}, {})}, "sparse");
}

TEST_P(NamedCase, DensifyRefusesADenseInput) {
  expect_refusal({OpCode::DENSIFY}, {constant(real({1}, {1}))}, {real({1}, {})}, "not sparse");
}

}  // namespace
}  // namespace litecheck::cases
