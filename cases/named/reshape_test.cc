#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kReshapeDigest(OpCode::RESHAPE, 0x747176ae332880b3);

TEST_P(NamedCase, ReshapeKeepsTheOrder) {
  const Tensor input = real({2, 3}, {1, 2, 3, 4, 5, 6});
  expect_outputs({OpCode::RESHAPE}, {input, indices({-1, 2})}, {real({3, 2}, {1, 2, 3, 4, 5, 6})});
  expect_refusal({OpCode::RESHAPE}, {input, indices({4})}, {real({4}, {})}, "does not hold");
}

}  // namespace
}  // namespace litecheck::cases
