#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kTransposeDigest(OpCode::TRANSPOSE, 0xd64e7d6cf17d3eca);
const PinnedDigest kReverseV2Digest(OpCode::REVERSE_V2, 0xc49bde7a5498065c);

TEST_P(NamedCase, TransposeListsTheSourceOfEachAxis) {
  // Output axis 0 is input axis 2; the inverse permutation would give [2,3,1].
  expect_outputs({OpCode::TRANSPOSE}, {real({1, 2, 3}, {1, 2, 3, 4, 5, 6}), indices({2, 0, 1})},
                 {real({3, 1, 2}, {1, 4, 2, 5, 3, 6})});
}

TEST_P(NamedCase, ReverseTurnsEachNamedAxis) {
  const Tensor input = whole(INT64, {2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  expect_outputs({OpCode::REVERSE_V2}, {input, indices({-2})},
                 {whole(INT64, {2, 2, 2}, {3, 4, 1, 2, 7, 8, 5, 6})});
  expect_outputs({OpCode::REVERSE_V2}, {input, indices({2, 0})},
                 {whole(INT64, {2, 2, 2}, {6, 5, 8, 7, 2, 1, 4, 3})});
  expect_outputs({OpCode::REVERSE_V2}, {input, indices({})}, {input});
  expect_refusal({OpCode::REVERSE_V2}, {input, indices({0, -3})}, {input}, "named twice");
}

TEST_P(NamedCase, TransposeKeepsThePartsOfAComplexNumberTogether) {
  expect_outputs({OpCode::TRANSPOSE},
                 {whole(COMPLEX64, {2, 2}, {1, -1, 2, -2, 3, -3, 4, -4}), indices({1, 0})},
                 {whole(COMPLEX64, {2, 2}, {1, -1, 3, -3, 2, -2, 4, -4})});
}

}  // namespace
}  // namespace litecheck::cases
