#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kMeanDigest(OpCode::MEAN, 0x92a4efb03a43fd7d);
const PinnedDigest kSumDigest(OpCode::SUM, 0x31fd63107f0cd0e4);
const PinnedDigest kReduceMaxDigest(OpCode::REDUCE_MAX, 0x85b47712982b598c);
const PinnedDigest kArgMaxDigest(OpCode::ARG_MAX, 0x91d6102dc402428d);

TEST_P(NamedCase, ReductionsTakeAnyAxes) {
  const Tensor input = coded(INT8, {2, 3}, {1, 9, 9, 4, 2, 2}, 1, 1);
  // The rows stand for (0, 8, 8) and (3, 1, 1): means of 5.33 and 1.67, which truncation would cut.
  expect_outputs({OpCode::MEAN}, {input, indices({-1, 1})}, {coded(INT8, {2}, {6, 3}, 1, 1)});
  expect_outputs({OpCode::SUM}, {input, indices({0})}, {coded(INT8, {3}, {48, 127, 127}, 0x1p-4F)});
  expect_outputs(with_options(OpCode::REDUCE_MAX, schema::ReducerOptionsT{.keep_dims = true}),
                 {input, indices({1, 0})}, {coded(INT8, {1, 1}, {9}, 1, 1)});
  // Of equal values, the first.
  expect_outputs(with_options(OpCode::ARG_MAX, schema::ArgMaxOptionsT{.output_type = INT64}),
                 {input, indices({1})}, {whole(INT64, {2}, {1, 0})});
}

}  // namespace
}  // namespace litecheck::cases
