#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kStridedSliceDigest(OpCode::STRIDED_SLICE, 0xd66b34bb2af5ed26);
const PinnedDigest kSliceDigest(OpCode::SLICE, 0x6512861f8a623b52);

TEST_P(NamedCase, StridedSliceFollowsPython) {
  // x[1, -2::-2]
  expect_outputs(
      with_options(OpCode::STRIDED_SLICE,
                   schema::StridedSliceOptionsT{.end_mask = 2, .shrink_axis_mask = 1}),
      {real({2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}), indices({1, -2}), indices({2, 0}), indices({1, -2})},
      {real({2}, {7, 5})});
}

Operator strided_slice(schema::StridedSliceOptionsT options) {
  return with_options(OpCode::STRIDED_SLICE, options);
}

TEST_P(NamedCase, StridedSliceTakesUnnamedAxesWhole) {
  const Tensor cube = real({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8});
  // x[1:2]
  expect_outputs(strided_slice({}), {cube, indices({1}), indices({2}), indices({1})},
                 {real({1, 2, 2}, {5, 6, 7, 8})});
  // x[..., 1]: the masks' bits go by entry, not by axis.
  expect_outputs(strided_slice({.ellipsis_mask = 1, .shrink_axis_mask = 2}),
                 {cube, indices({0, 1}), indices({0, 2}), indices({1, 1})},
                 {real({2, 2}, {2, 4, 6, 8})});
  // x[None, 1:2, ..., None]
  expect_outputs(strided_slice({.ellipsis_mask = 4, .new_axis_mask = 9}),
                 {cube, indices({0, 1, 0, 0}), indices({0, 2, 0, 0}), indices({1, 1, 1, 1})},
                 {real({1, 1, 2, 2, 1}, {5, 6, 7, 8})});
  expect_refusal(strided_slice({.ellipsis_mask = 3}),
                 {cube, indices({0, 0}), indices({0, 0}), indices({1, 1})}, {cube}, "ellipsis");
}

TEST_P(NamedCase, StridedSliceCountsAnOffsetFromItsBegin) {
  const Operator op = strided_slice({.offset = true});
  const Tensor row = real({5}, {1, 2, 3, 4, 5});
  expect_outputs(op, {row, indices({-3}), indices({2}), indices({1})}, {real({2}, {3, 4})});
  expect_outputs(op, {row, indices({4}), indices({-3}), indices({-2})}, {real({2}, {5, 3})});
  expect_refusal(op, {row, indices({4}), indices({2}), indices({1})}, {real({1}, {})}, "leaves");
}

TEST_P(NamedCase, SliceTakesASizeOfMinusOneToTheEnd) {
  const Tensor input = real({3, 2}, {1, 2, 3, 4, 5, 6});
  expect_outputs({OpCode::SLICE}, {input, indices({1, 1}), indices({-1, 1})},
                 {real({2, 1}, {4, 6})});
  expect_outputs({OpCode::SLICE}, {input, indices({3, 0}), indices({-1, 2})}, {real({0, 2}, {})});
  expect_refusal({OpCode::SLICE}, {input, indices({2, 0}), indices({2, 2})}, {real({2, 2}, {})},
                 "leaves axis 0");
}

}  // namespace
}  // namespace litecheck::cases
