#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kSplitDigest(OpCode::SPLIT, 0xaa06fc85d5c886c3);

Operator split(int32_t parts) {
  return with_options(OpCode::SPLIT, schema::SplitOptionsT{.num_splits = parts});
}

Tensor axis(double value) { return constant(whole(INT32, {}, {value})); }

TEST_P(NamedCase, SplitTakesItsAxisFirst) {
  expect_outputs(split(2), {axis(-2), whole(INT32, {2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8})},
                 {whole(INT32, {2, 1, 2}, {1, 2, 5, 6}), whole(INT32, {2, 1, 2}, {3, 4, 7, 8})});
}

TEST_P(NamedCase, SplitRefusesABadAxisOrUnequalParts) {
  const Tensor three = real({3}, {1, 2, 3});
  expect_refusal(split(1), {axis(-2), three}, {three}, "out of range");
  expect_refusal(split(2), {axis(0), three}, {real({1}, {}), real({1}, {})}, "does not split");
}

}  // namespace
}  // namespace litecheck::cases
