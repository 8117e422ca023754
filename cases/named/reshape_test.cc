#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kReshapeDigest(OpCode::RESHAPE, 0x96ffd03b64e645ef);

TEST_P(NamedCase, ReshapeKeepsTheOrder) {
  const Tensor input = real({2, 3}, {1, 2, 3, 4, 5, 6});
  expect_outputs({OpCode::RESHAPE}, {input, indices({-1, 2})}, {real({3, 2}, {1, 2, 3, 4, 5, 6})});
  expect_refusal({OpCode::RESHAPE}, {input, indices({4})}, {real({4}, {})}, "does not hold");
}

TEST_P(NamedCase, ReshapeGivesAnEmptyTensorAnOpenExtentOfZero) {
  const Tensor empty = real({0, 4}, {});
  expect_outputs({OpCode::RESHAPE}, {empty, indices({2, -1})}, {real({2, 0}, {})});
  expect_refusal({OpCode::RESHAPE}, {empty, indices({0, -1})}, {real({0, 4}, {})}, "asked for");
}

}  // namespace
}  // namespace litecheck::cases
