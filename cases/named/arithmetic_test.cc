#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

Tensor indices(const Values& values) {
  return constant(whole(INT32, {static_cast<int32_t>(values.size())}, values));
}

TEST_P(NamedCase, QuantizedArithmeticAlignsItsScales) {
  // The operands stand for (5, -3) and (2, 4).
  const std::vector inputs{coded(INT8, {2}, {20, 4}, 0.5, 10), coded(INT8, {2}, {-4, -3}, 2, -5)};
  expect_outputs({OpCode::ADD}, inputs, {coded(INT8, {2}, {8, 2}, 1, 1)});
  expect_outputs({OpCode::SUB}, inputs, {coded(INT8, {2}, {12, -28}, 0.25)});
  expect_outputs({OpCode::MUL}, inputs, {coded(INT8, {2}, {5, -6}, 2)});
  expect_outputs({OpCode::SQUARED_DIFFERENCE}, inputs, {coded(INT8, {2}, {-119, -79}, 1, -128)});
  expect_outputs({OpCode::PRELU}, inputs, {coded(INT8, {2}, {5, -12})});
}

TEST_P(NamedCase, MulSaturatesPastSixteenBits) {
  expect_outputs({OpCode::MUL}, {coded(UINT8, {1}, {200}), coded(UINT8, {}, {200})},
                 {coded(UINT8, {1}, {255})});
}

TEST_P(NamedCase, MinimumAndMaximumBroadcastAVector) {
  const std::vector inputs{whole(INT32, {2, 1}, {1, 5}), whole(INT32, {2}, {0, 3})};
  expect_outputs({OpCode::MINIMUM}, inputs, {whole(INT32, {2, 2}, {0, 1, 0, 3})});
  expect_outputs({OpCode::MAXIMUM}, inputs, {whole(INT32, {2, 2}, {1, 3, 5, 5})});
}

TEST_P(NamedCase, CurvesAtKnownPoints) {
  const Tensor input = coded(INT8, {3}, {-1, 0, 2});
  // 0.26894, 0.5 and 0.88080 of 256; -0.76159, 0 and 0.96403 of 128.
  expect_outputs({OpCode::LOGISTIC}, {input}, {coded(INT8, {3}, {-59, 0, 97}, 0x1p-8F, -128)});
  expect_outputs({OpCode::TANH}, {input}, {coded(INT8, {3}, {-97, 0, 123}, 0x1p-7F)});
  // -1/3, 0 and 5/3, in steps of 1/16.
  expect_outputs({OpCode::HARD_SWISH}, {input}, {coded(INT8, {3}, {-5, 0, 27}, 0x1p-4F)});
  expect_outputs({OpCode::RELU_N1_TO_1}, {input}, {coded(INT8, {3}, {-2, 0, 2}, 0.5)});
  expect_outputs(with_options(OpCode::LEAKY_RELU, schema::LeakyReluOptionsT{.alpha = 0.25}),
                 {input}, {coded(INT8, {3}, {-2, 0, 16}, 0.125)});
}

TEST_P(NamedCase, SoftmaxNormalizesEachRow) {
  // A gap of 2 at beta 1/2 gives 0.26894 and 0.73106.
  expect_outputs(with_options(OpCode::SOFTMAX, schema::SoftmaxOptionsT{.beta = 0.5}),
                 {coded(UINT8, {2, 2}, {1, 3, 9, 9})},
                 {coded(UINT8, {2, 2}, {69, 187, 128, 128}, 0x1p-8F)});
}

TEST_P(NamedCase, QuantizeRoundsAndSaturates) {
  expect_outputs({OpCode::QUANTIZE}, {real({3}, {0.9, -0.3, 99})},
                 {coded(INT8, {3}, {5, 2, 127}, 0.5, 3)});
  expect_outputs({OpCode::QUANTIZE}, {coded(INT8, {2}, {-128, 127})},
                 {coded(UINT8, {2}, {0, 255}, 1, 128)});
  expect_outputs({OpCode::QUANTIZE}, {coded(INT16, {1}, {30000})},
                 {coded(INT32, {1}, {120000}, 0.25)});
  expect_outputs({OpCode::DEQUANTIZE}, {coded(UINT8, {2}, {0, 255}, 0.5, 5)},
                 {real({2}, {-2.5, 125})});
}

TEST_P(NamedCase, ReductionsTakeAnyAxes) {
  const Tensor input = coded(INT8, {2, 3}, {1, 9, 9, 4, 2, 2}, 1, 1);
  // The rows stand for (0, 8, 8) and (3, 1, 1): means of 5.33 and 1.67, which truncation would cut.
  expect_outputs({OpCode::MEAN}, {input, indices({-1, 1})}, {coded(INT8, {2}, {6, 3}, 1, 1)});
  expect_outputs({OpCode::SUM}, {input, indices({0})}, {coded(INT8, {3}, {48, 127, 127}, 0x1p-4F)});
  expect_outputs(with_options(OpCode::REDUCE_MAX, schema::ReduceOptionsT{.keeps_rank = true}),
                 {input, indices({1, 0})}, {coded(INT8, {1, 1}, {9}, 1, 1)});
  // Of equal values, the first.
  expect_outputs(with_options(OpCode::ARG_MAX, schema::ArgMaxOptionsT{.output_type = INT64}),
                 {input, indices({1})}, {whole(INT64, {2}, {1, 0})});
}

TEST_P(NamedCase, ReshapeAndTransposeMoveData) {
  const Tensor input = real({2, 3}, {1, 2, 3, 4, 5, 6});
  expect_outputs({OpCode::RESHAPE}, {input, indices({-1, 2})}, {real({3, 2}, {1, 2, 3, 4, 5, 6})});
  // Output axis 0 is input axis 2; the inverse permutation would give [2,3,1].
  expect_outputs({OpCode::TRANSPOSE}, {real({1, 2, 3}, {1, 2, 3, 4, 5, 6}), indices({2, 0, 1})},
                 {real({3, 1, 2}, {1, 4, 2, 5, 3, 6})});
  expect_refusal({OpCode::RESHAPE}, {input, indices({4})}, {real({4}, {})}, "does not hold");
}

TEST_P(NamedCase, PadFillsWithTheZeroPointOrTheGivenValue) {
  const Tensor input = coded(INT8, {1}, {9}, 1, -3);
  const Tensor pads = constant(whole(INT64, {1, 2}, {1, 2}));
  expect_outputs({OpCode::PAD}, {input, pads}, {coded(INT8, {4}, {-3, 9, -3, -3}, 1, -3)});
  expect_outputs({OpCode::PADV2}, {input, pads, coded(INT8, {}, {7}, 1, -3)},
                 {coded(INT8, {4}, {7, 9, 7, 7}, 1, -3)});
}

TEST_P(NamedCase, StridedSliceFollowsPython) {
  // x[1, -2::-2]
  expect_outputs(
      with_options(OpCode::STRIDED_SLICE,
                   schema::StridedSliceOptionsT{.end_mask = 2, .shrink_mask = 1}),
      {real({2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}), indices({1, -2}), indices({2, 0}), indices({1, -2})},
      {real({2}, {7, 5})});
}

TEST_P(NamedCase, BlocksGoToBatchesCellByCell) {
  // Padded in front, the batches are (0, 1) and (0, 2). Both first cells come before the second
  // ones.
  const Tensor space = real({2, 1, 1}, {1, 2});
  const Tensor batched = real({4, 1, 1}, {0, 0, 1, 2});
  const Tensor margins = constant(whole(INT32, {1, 2}, {1, 0}));
  expect_outputs({OpCode::SPACE_TO_BATCH_ND}, {space, indices({2}), margins}, {batched});
  expect_outputs({OpCode::BATCH_TO_SPACE_ND}, {batched, indices({2}), margins}, {space});
}

TEST_P(NamedCase, ResizeSamplesOnEachGrid) {
  const std::vector inputs{real({1, 1, 2, 1}, {0, 12}), indices({1, 4})};
  // Positions 0, 1/2, 1, 3/2; then -1/4, 1/4, 3/4, 5/4.
  expect_outputs({OpCode::RESIZE_BILINEAR}, inputs, {real({1, 1, 4, 1}, {0, 6, 12, 12})});
  expect_outputs(
      with_options(OpCode::RESIZE_BILINEAR, schema::BilinearOptionsT{.half_pixel_centers = true}),
      inputs, {real({1, 1, 4, 1}, {0, 3, 9, 12})});
  // Positions 0, 1/2 and 1 are rounded with aligned corners, and not cut.
  expect_outputs(with_options(OpCode::RESIZE_NEAREST_NEIGHBOR,
                              schema::NearestOptionsT{.aligns_corners = true}),
                 {inputs[0], indices({1, 3})}, {real({1, 1, 3, 1}, {0, 12, 12})});
}

}  // namespace
}  // namespace litecheck::cases
