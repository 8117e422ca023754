#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kStridedSliceDigest(OpCode::STRIDED_SLICE, 0xfab6ab8b569ef6cd);

TEST_P(NamedCase, StridedSliceFollowsPython) {
  // x[1, -2::-2]
  expect_outputs(
      with_options(OpCode::STRIDED_SLICE,
                   schema::StridedSliceOptionsT{.end_mask = 2, .shrink_axis_mask = 1}),
      {real({2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}), indices({1, -2}), indices({2, 0}), indices({1, -2})},
      {real({2}, {7, 5})});
}

}  // namespace
}  // namespace litecheck::cases
