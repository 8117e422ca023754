#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kSplitDigest(OpCode::SPLIT, 0x92b46d446cab7aab);
const PinnedDigest kSplitVDigest(OpCode::SPLIT_V, 0xa9dbc056e597e891);
const PinnedDigest kUnpackDigest(OpCode::UNPACK, 0xfdd87fa2fb2ba3cc);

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

TEST_P(NamedCase, SplitVGivesTheRestToASizeOfMinusOne) {
  const Operator split_v = with_options(OpCode::SPLIT_V, schema::SplitVOptionsT{.num_splits = 3});
  const Tensor input = real({2, 3}, {1, 2, 3, 4, 5, 6});
  const std::vector parts{real({2, 2}, {1, 2, 4, 5}), real({2, 0}, {}), real({2, 1}, {3, 6})};
  expect_outputs(split_v, {input, indices({-1, 0, 1}), axis(-1)}, parts);
  expect_outputs(split_v, {input, constant(whole(INT64, {3}, {2, -1, 1})), axis(1)}, parts);
  expect_refusal(split_v, {input, indices({2, -1, -1}), axis(1)}, parts, "do not add up");
  expect_refusal(split_v, {input, indices({2, 0, 0}), axis(1)}, parts, "do not add up");
}

TEST_P(NamedCase, UnpackDropsItsAxis) {
  const Operator unpack =
      with_options(OpCode::UNPACK, schema::UnpackOptionsT{.num = 2, .axis = -1});
  expect_outputs(unpack, {whole(BOOL, {3, 2}, {1, 0, 1, 1, 0, 0})},
                 {whole(BOOL, {3}, {1, 1, 0}), whole(BOOL, {3}, {0, 1, 0})});
  expect_outputs(unpack, {real({2}, {1, 2})}, {real({}, {1}), real({}, {2})});
  expect_refusal(unpack, {real({4}, {1, 2, 3, 4})}, {real({}, {}), real({}, {})}, "does not split");
}

}  // namespace
}  // namespace litecheck::cases
