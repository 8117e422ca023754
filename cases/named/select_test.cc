#include <cmath>

#include "cases/named/named_case.h"

namespace litecheck::cases::select_cases {
namespace {

const PinnedDigest kSelectDigest(OpCode::SELECT, 0x487b7ed9e937fa6d);
const PinnedDigest kSelectV2Digest(OpCode::SELECT_V2, 0x9cb5d4d9522d4aca);

TEST_P(NamedCase, AVectorOfConditionsPicksRowsInSelectAndColumnsInSelectV2) {
  const std::vector inputs{whole(BOOL, {2}, {1, 0}), whole(INT32, {2, 2}, {1, 2, 3, 4}),
                           whole(INT32, {2, 2}, {5, 6, 7, 8})};
  expect_outputs({OpCode::SELECT}, inputs, {whole(INT32, {2, 2}, {1, 2, 7, 8})});
  expect_outputs({OpCode::SELECT_V2}, inputs, {whole(INT32, {2, 2}, {1, 6, 3, 8})});
}

TEST_P(NamedCase, SelectV2BroadcastsAllThreeOperandsAndBlendsNothing) {
  // As a sum of products with the condition, the mask would give NaN in the first row.
  expect_outputs({OpCode::SELECT_V2},
                 {whole(BOOL, {2, 1}, {1, 0}), real({3}, {1, 2, 3}), real({}, {-HUGE_VAL})},
                 {real({2, 3}, {1, 2, 3, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL})});
}

TEST_P(NamedCase, SelectRefusesABroadcastAndAConditionThatIsNoBool) {
  const Tensor two = real({2}, {1, 2});
  expect_refusal({OpCode::SELECT}, {whole(BOOL, {2}, {1, 0}), two, real({1}, {3})}, {two},
                 "one shape");
  expect_refusal({OpCode::SELECT_V2}, {two, two, two}, {two}, "float32, not bool");
}

}  // namespace
}  // namespace litecheck::cases::select_cases
