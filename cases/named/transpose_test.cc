#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kTransposeDigest(OpCode::TRANSPOSE, 0xac32874dd60ee8fb);

TEST_P(NamedCase, TransposeListsTheSourceOfEachAxis) {
  // Output axis 0 is input axis 2; the inverse permutation would give [2,3,1].
  expect_outputs({OpCode::TRANSPOSE}, {real({1, 2, 3}, {1, 2, 3, 4, 5, 6}), indices({2, 0, 1})},
                 {real({3, 1, 2}, {1, 4, 2, 5, 3, 6})});
}

}  // namespace
}  // namespace litecheck::cases
