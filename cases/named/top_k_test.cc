#include "cases/named/answers.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kTopkV2Digest(OpCode::TOPK_V2, 0x802bd3b0b35fbd3f);

Tensor top_count(double k, DataType type = INT32) { return constant(whole(type, {}, {k})); }

TEST_P(NamedCase, TopKSortsEachRowDownward) {
  expect_outputs({OpCode::TOPK_V2}, {real({2, 3}, {-1, -3, -0.5, 2, HUGE_VAL, -4}), top_count(2)},
                 {real({2, 2}, {-0.5, -1, HUGE_VAL, 2}), whole(INT32, {2, 2}, {2, 0, 1, 0})});
  // As int8, 200 would come last.
  expect_outputs({OpCode::TOPK_V2}, {coded(UINT8, {3}, {7, 200, 0}), top_count(3, INT16)},
                 {coded(UINT8, {3}, {200, 7, 0}), whole(INT16, {3}, {1, 0, 2})});
  expect_outputs({OpCode::TOPK_V2}, {real({2, 1}, {1, 2}), top_count(0)},
                 {real({2, 0}, {}), whole(INT32, {2, 0}, {})});
}

TEST_P(NamedCase, TopKTellsApartIntegersThatShareADouble) {
  constexpr int64_t kLarge = int64_t{1} << 53;
  const Tensor input{INT64, {2}, {}, Buffer::copy_of(std::array{kLarge, kLarge + 1})};
  const Tensor larger{INT64, {1}, {}, Buffer::copy_of(std::array{kLarge + 1})};
  expect_outputs({OpCode::TOPK_V2}, {input, top_count(1)}, {larger, whole(INT32, {1}, {1})});
  EXPECT_FALSE(
      is_right_answer({OpCode::TOPK_V2}, {input, top_count(1)}, {larger, whole(INT32, {1}, {0})}));
}

TEST_P(NamedCase, TopKRefusesMoreThanARowHolds) {
  expect_refusal({OpCode::TOPK_V2}, {real({2}, {1, 2}), top_count(3)},
                 {real({3}, {}), whole(INT32, {3}, {})}, "k is 3");
}

TEST(TopK, TakesEqualElementsInAnyOrderButEachOnce) {
  const auto is_right = [](const Values& chosen) {
    return is_right_answer({OpCode::TOPK_V2}, {coded(INT8, {5}, {5, 9, 5, 1, 5}), top_count(3)},
                           {coded(INT8, {3}, {9, 5, 5}), whole(INT32, {3}, chosen)});
  };
  for (const Values& chosen : {Values{1, 0, 2}, {1, 4, 0}, {1, 2, 4}})
    EXPECT_TRUE(is_right(chosen));
  for (const Values& chosen : {Values{1, 4, 4}, {0, 1, 2}, {1, 0, 3}, {1, 0, 5}, {1, -1, 2}})
    EXPECT_FALSE(is_right(chosen)) << testing::PrintToString(chosen);
}

}  // namespace
}  // namespace litecheck::cases
