#include "cases/named/named_case.h"
#include "kernels/plan.h"
#include "model/transpose_bias.h"
#include "model/weight_form.h"
#include "oracle/compare.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kConvolution2DTransposeBiasDigest(OpCode::Convolution2DTransposeBias,
                                                     0xbff1105a47098959);

// Two values to a byte, the first in the low half.
Tensor nibbles(Shape shape, const std::vector<uint8_t>& bytes, Quantization quantization) {
  return constant({INT4, std::move(shape), std::move(quantization), Buffer::copy_of(bytes)});
}

Tensor by_channel(Tensor tensor, int32_t axis, const std::vector<float>& scales) {
  tensor.quantization = {scales, std::vector<int64_t>(scales.size()), axis};
  return tensor;
}

Operator dense_layer(bool is_asymmetric) {
  return with_options(OpCode::FULLY_CONNECTED,
                      schema::FullyConnectedOptionsT{.asymmetric_quantize_inputs = is_asymmetric});
}

Operator pointwise_conv() {
  return with_options(OpCode::CONV_2D, schema::Conv2DOptionsT{.stride_w = 1, .stride_h = 1});
}

Operator pointwise_depthwise() {
  return with_options(
      OpCode::DEPTHWISE_CONV_2D,
      schema::DepthwiseConv2DOptionsT{.stride_w = 1, .stride_h = 1, .depth_multiplier = 1});
}

Operator transpose_bias(Padding padding) {
  return {.code = OpCode::Convolution2DTransposeBias,
          .custom_options =
              write_transpose_bias_options({.padding = padding, .stride_w = 2, .stride_h = 1})};
}

// Whether the oracle allows these results of a layer with one output for each row.
bool allows_rows(const Operator& op, const std::vector<Tensor>& inputs, const Values& results) {
  const Tensor output{.shape = {static_cast<int32_t>(results.size()), 1}};
  const oracle::Expectation expectation =
      oracle::expect(only_node(single_op_graph(op, inputs, {output})));
  EXPECT_TRUE(oracle::has_one_answer(expectation.tier)) << expectation.reason;
  return oracle::compare(expectation, std::array{from_doubles(FLOAT32, results)}).wrong == 0;
}

TEST_P(NamedCase, HybridFullyConnectedHasAGridForEachRow) {
  // The rows' steps are 1 and 2, so they become (127, 3) and (-254, 4). The weights stand for
  // (0.5, 5), and the bias is 1.
  expect_outputs(
      dense_layer(false),
      {real({2, 2}, {127, 3.25, -254, 3.25}), coded(INT8, {1, 2}, {1, 10}, 0.5), real({1}, {1})},
      {real({2, 1}, {79.5, -106})});
  // Over 0..255 an asymmetric step is 1, where a symmetric one would be over 2.
  expect_outputs(dense_layer(true), {real({1, 2}, {255, 3.25}), coded(INT8, {1, 2}, {0, 1})},
                 {real({1, 1}, {3})});
  // The byte 254 stands for -2.
  expect_outputs(dense_layer(false), {real({1, 1}, {127}), coded(UINT8, {1, 1}, {254})},
                 {real({1, 1}, {-254})});
}

TEST(HybridBound, IsHalfAStepOfTheGridThatTheOptionAsksFor) {
  // The result is 100, and the steps are 255/127 and 1.
  const std::vector inputs{real({1, 2}, {255, 100}), coded(INT8, {1, 2}, {0, 1})};
  EXPECT_TRUE(allows_rows(dense_layer(false), inputs, {101}));
  EXPECT_FALSE(allows_rows(dense_layer(false), inputs, {101.01}));
  EXPECT_TRUE(allows_rows(dense_layer(true), inputs, {99.5}));
  EXPECT_FALSE(allows_rows(dense_layer(true), inputs, {99.49}));
}

TEST(HybridBound, DoesNotAllowOneGridForAllRows) {
  const std::vector inputs{real({2, 1}, {127, 0.25}), coded(INT8, {1, 1}, {1})};
  EXPECT_TRUE(allows_rows(dense_layer(false), inputs, {127, 0.25}));
  EXPECT_FALSE(allows_rows(dense_layer(false), inputs, {127, 0}));
}

TEST_P(NamedCase, HybridBatchMatMulHasAGridForEachTransposedRow) {
  // The left rows are (127, 1.25) and (254, 5.5), which become (127, 1) and (254, 6). The right
  // columns are (0, 1) and (0, 1), with scales of 1 and 4.
  expect_outputs(with_options(OpCode::BATCH_MATMUL, schema::BatchMatMulOptionsT{.adj_x = true}),
                 {real({2, 2}, {127, 254, 1.25, 5.5}),
                  by_channel(whole(INT8, {2, 2}, {0, 0, 1, 1}), 1, {1, 4})},
                 {real({2, 2}, {1, 4, 6, 24})});
}

TEST_P(NamedCase, HybridConvolutionsHaveAGridForEachImage) {
  // The image spans -5..250, so its step is 1, and the second pixel becomes (2, -1).
  const Tensor image = real({1, 1, 2, 2}, {250, -5, 2.25, -0.75});
  const Tensor filter = by_channel(whole(INT8, {2, 1, 1, 2}, {1, 0, 0, 3}), 0, {1, 2});
  const Tensor result = real({1, 1, 2, 2}, {250, -30, 2, -6});
  expect_outputs(pointwise_conv(), {image, filter}, {result});
  expect_outputs(pointwise_depthwise(),
                 {image, by_channel(whole(INT8, {1, 1, 1, 2}, {1, 3}), 3, {1, 2})}, {result});
  expect_outputs(with_options(OpCode::TRANSPOSE_CONV,
                              schema::TransposeConvOptionsT{.stride_w = 1, .stride_h = 1}),
                 {indices({1, 1, 2, 2}), filter, image}, {result});
  expect_refusal(pointwise_conv(), {image, by_channel(filter, 3, {1, 2})}, {result}, "axis 0");
  expect_refusal(pointwise_conv(), {image, coded(INT8, {2, 1, 1, 2}, {1, 0, 0, 3}, 1, 1)}, {result},
                 "must be 0");
}

TEST_P(NamedCase, Int4RowsOfAnOddLengthShareAByte) {
  // The rows are (1, -8, 7) and (-1, 2, 3), the second at twice the scale.
  const Tensor weights = nibbles({2, 3}, {0x81, 0xF7, 0x32}, {{1, 2}, {0, 0}, 0});
  for (const DataType type : {INT8, INT16}) {
    expect_outputs({OpCode::FULLY_CONNECTED}, {coded(type, {1, 3}, {1, 2, 10}), weights},
                   {coded(type, {1, 2}, {55, 66})});
  }
  expect_outputs({OpCode::FULLY_CONNECTED}, {real({1, 3}, {127, 2, 10}), weights},
                 {real({1, 2}, {181, -186})});
  expect_refusal({OpCode::FULLY_CONNECTED}, {coded(UINT8, {1, 3}, {1, 2, 10}), weights},
                 {coded(UINT8, {1, 2}, {})}, "not supported on uint8");
}

TEST_P(NamedCase, Int4FiltersIgnoreTheirLastHalfByte) {
  // The weights are (2, -3, 4).
  const auto filter = nibbles({1, 1, 1, 3}, {0xD2, 0x74}, Quantization::per_tensor(1, 0));
  const Tensor pixel = coded(INT8, {1, 1, 1, 3}, {1, 2, 3});
  expect_outputs(pointwise_conv(), {pixel, filter}, {coded(INT8, {1, 1, 1, 1}, {8})});
  expect_outputs(pointwise_depthwise(), {pixel, filter}, {coded(INT8, {1, 1, 1, 3}, {2, -6, 12})});
}

TEST_P(NamedCase, Int4BlocksEachHaveAScale) {
  // All codes are 1. The input's halves add up to 128 and 5.
  Tensor weights = nibbles({2, 4}, {0x11, 0x11, 0x11, 0x11}, {{1, 2, 4, 8}, {0, 0, 0, 0}, 0, 2});
  const Tensor input = real({1, 4}, {127, 1, 2, 3});
  expect_outputs({OpCode::FULLY_CONNECTED}, {input, weights}, {real({1, 2}, {138, 552})});
  weights.quantization.block_size = 3;
  expect_refusal({OpCode::FULLY_CONNECTED}, {input, weights}, {real({1, 2}, {})}, "blocks of 3");
}

TEST_P(NamedCase, DequantizeGoesByChannelAndUnpacksInt4) {
  // The codes are (1, -8, 7) and (-1, 2, 3).
  const std::vector<uint8_t> bytes{0x81, 0xF7, 0x32};
  expect_outputs({OpCode::DEQUANTIZE}, {nibbles({2, 3}, bytes, {{1, 2, 4}, {0, 1, -1}, 1})},
                 {real({2, 3}, {1, -18, 32, -1, 2, 16})});
  // One zero point serves both channels.
  expect_outputs({OpCode::DEQUANTIZE},
                 {{UINT8, {2, 1}, {{1, 2}, {5}, 0}, from_doubles(UINT8, Values{0, 255})}},
                 {real({2, 1}, {-5, 500})});
  expect_refusal({OpCode::DEQUANTIZE}, {nibbles({2, 3}, bytes, {{1, 2}, {0, 0}, 1})},
                 {real({2, 3}, {})}, "do not fit axis 1");
}

TEST_P(NamedCase, TransposeBiasWorksOutItsOwnOutput) {
  // At stride 2 the inputs cover cells 0..2, 2..4 and 4..6. SAME pads as the filter would over the
  // input: one cell after an input of 2, and one on each side of an input of 3.
  const Tensor filter = real({1, 1, 3, 1}, {1, 10, 100});
  const Tensor bias = real({1}, {0.5});
  const Tensor two = real({1, 1, 2, 1}, {1, 2});
  expect_outputs(transpose_bias(Padding::VALID), {two, filter, bias},
                 {real({1, 1, 5, 1}, {1.5, 10.5, 102.5, 20.5, 200.5})});
  expect_outputs(transpose_bias(Padding::SAME), {two, filter, bias},
                 {real({1, 1, 4, 1}, {1.5, 10.5, 102.5, 20.5})});
  expect_outputs(transpose_bias(Padding::SAME), {real({1, 1, 3, 1}, {1, 2, 3}), filter, bias},
                 {real({1, 1, 5, 1}, {10.5, 102.5, 20.5, 203.5, 30.5})});
  expect_refusal(transpose_bias(Padding::SAME), {two, filter, bias}, {real({1, 1, 3, 1}, {})},
                 "that the input implies");
  expect_refusal({OpCode::Convolution2DTransposeBias}, {two, filter, bias},
                 {real({1, 1, 4, 1}, {})}, "two strides");
}

TEST_P(NamedCase, ASumOfNothingIsItsBias) {
  expect_outputs({OpCode::FULLY_CONNECTED}, {real({2, 0}, {}), real({1, 0}, {}), real({1}, {3})},
                 {real({2, 1}, {3, 3})});
  expect_outputs({OpCode::BATCH_MATMUL}, {coded(INT8, {1, 0}, {}), coded(INT8, {0, 2}, {})},
                 {coded(INT8, {1, 2}, {-7, -7}, 1, -7)});
  expect_outputs(pointwise_conv(), {real({0, 2, 2, 1}, {}), real({1, 1, 1, 1}, {1})},
                 {real({0, 2, 2, 1}, {})});
}

// <litecheck/target.h> has no such forms, so a plug-in's kernel would misread them.
TEST(KernelLevelCall, IsNotMadeOnHybridWeightsOrEmptyData) {
  const auto has_call = [](const Tensor& data, const Tensor& weights) {
    const Subgraph graph = single_op_graph(pointwise_conv(), {data, weights}, {data});
    return kernels::plan_node(only_node(graph), kernels::Rounding::kDouble).has_value();
  };
  const Shape one{1, 1, 1, 1};
  EXPECT_TRUE(has_call(real(one, {1}), real(one, {1})));
  EXPECT_FALSE(has_call(real(one, {1}), coded(INT8, one, {1})));
  EXPECT_TRUE(has_call(coded(INT8, one, {1}), nibbles(one, {1}, Quantization::per_tensor(1, 0))));
  EXPECT_FALSE(has_call(real({0, 1, 1, 1}, {}), real(one, {1})));
}

}  // namespace
}  // namespace litecheck::cases
