#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "cases/generate/case_text.h"
#include "cases/generate/generator.h"
#include "kernels/interpreter.h"
#include "kernels/plan.h"
#include "kernels/sets/kernel_sets.h"
#include "kernels/simd/instruction_sets.h"
#include "kernels/simd/routine.h"
#include "oracle/compare.h"

// The vector kernels against the reference, in each instruction set that this machine has.
namespace litecheck::property {
namespace {

using kernels::Rounding;

const kernels::KernelSet& simd_set() {
  return *std::ranges::find(kernels::kernel_sets(), "simd", &kernels::KernelSet::name);
}

std::vector<int64_t> instruction_sets() {
  std::vector<int64_t> sets = hwy::SupportedAndGeneratedTargets();
  std::erase_if(sets, [](int64_t set) { return (set & LITECHECK_PLAIN_TARGETS) != 0; });
  return sets;
}

// For as long as it lives, Highway sees only the one set.
struct OnlyInstructionSet {
  explicit OnlyInstructionSet(int64_t set) { hwy::SetSupportedTargetsForTest(set); }
  OnlyInstructionSet(const OnlyInstructionSet&) = delete;
  ~OnlyInstructionSet() { hwy::SetSupportedTargetsForTest(0); }
};

// Both must refuse, or give the same integers. Floats are judged where they have one answer.
testing::AssertionResult agrees(const Subgraph& graph,
                                const oracle::Expectation* expectation = {}) {
  const bool is_float = litecheck::is_float(graph.tensors.back().type);
  for (const Rounding rounding : {Rounding::kDouble, Rounding::kSingle}) {
    const auto reference = kernels::run_graph(graph, {.rounding = rounding});
    for (const int64_t set : instruction_sets()) {
      const OnlyInstructionSet only(set);
      const auto outputs = kernels::run_graph(graph, {&simd_set(), rounding});
      bool is_right = outputs.has_value() == reference.has_value();
      if (is_right && outputs && !is_float) is_right = *outputs == *reference;
      if (is_right && outputs && expectation && oracle::has_one_answer(expectation->tier))
        is_right = oracle::compare(*expectation, *outputs).wrong == 0;
      if (is_right) continue;
      testing::AssertionResult failure = testing::AssertionFailure();
      failure << hwy::TargetName(set) << " differs, in rounding " << static_cast<int>(rounding);
      for (const cases::Line& line : cases::case_text(graph))
        failure << '\n' << line.label << ' ' << line.text;
      return failure;
    }
    if (is_float) break;
  }
  return testing::AssertionSuccess();
}

bool has_routine(const Subgraph& graph) {
  const Node node = only_node(graph);
  const kernels::Plan plan = kernels::plan_node(node, Rounding::kDouble).value();
  return kernels::simd::find_routine(plan.params).run != nullptr;
}

Tensor filled(DataType type, const Shape& shape, double code, float scale = 1,
              int64_t zero_point = 0) {
  const std::vector codes(static_cast<size_t>(element_count(shape)), code);
  return {type, shape, Quantization::per_tensor(scale, zero_point), from_doubles(type, codes)};
}

Tensor every_code(DataType type, int64_t zero_point) {
  const CodeRange range = code_range(type);
  std::vector<double> codes(static_cast<size_t>(range.max - range.min + 1));
  std::iota(codes.begin(), codes.end(), range.min);
  return {type,
          {static_cast<int32_t>(codes.size())},
          Quantization::per_tensor(1, zero_point),
          from_doubles(type, codes)};
}

// Values that fit a byte of the type's sign.
Tensor noise(DataType type, const Shape& shape, cases::Choices& choices) {
  const int32_t middle = type == DataType::UINT8 ? 128 : 0;
  std::vector<double> values(static_cast<size_t>(element_count(shape)));
  for (double& value : values) value = middle + choices.between(-127, 127);
  Tensor tensor{type, shape, {}, from_doubles(type, values)};
  if (holds_codes(type)) tensor.quantization = Quantization::per_tensor(1, middle);
  return tensor;
}

Tensor output_like(const Tensor& input, Shape shape, float scale) {
  return {input.type, std::move(shape), Quantization::per_tensor(scale, input.zero_point())};
}

// From 2^-40 to 2^40, and now and then a power of two, which makes ties.
float any_scale(cases::Choices& choices) {
  const double scale = choices.magnitude(-40, 40);
  return static_cast<float>(choices.percent(30) ? std::exp2(std::ilogb(scale)) : scale);
}

class Simd : public testing::Test {
 protected:
  void SetUp() override {
    if (instruction_sets().empty()) GTEST_SKIP() << "this processor has no vector kernels";
  }
};

TEST_F(Simd, EachInstructionSetCanBeChosen) {
  for (const int64_t set : instruction_sets()) {
    const OnlyInstructionSet only(set);
    EXPECT_STREQ(kernels::simd::instruction_set(), hwy::TargetName(set));
  }
}

TEST_F(Simd, OtherOpsComeFromTheReference) {
  const Tensor values = filled(DataType::INT8, {4}, 1);
  const auto falls_back = [&](OpCode op) {
    const Subgraph graph = single_op_graph({op}, {values, values}, {values});
    return kernels::outcome_of(graph, {&simd_set()}).fell_back;
  };
  EXPECT_FALSE(falls_back(OpCode::DIV));
  EXPECT_TRUE(falls_back(OpCode::MUL));
}

TEST_F(Simd, LayersThatSkipMostOfTheirInputGoToTheReference) {
  const auto zeros = [](const Shape& shape) { return filled(DataType::FLOAT32, shape, 0); };
  const auto has_depthwise = [&](int32_t dilation) {
    Operator op{OpCode::DEPTHWISE_CONV_2D};
    op.options.Set(schema::DepthwiseConv2DOptionsT{.padding = Padding::VALID,
                                                   .stride_w = 1,
                                                   .stride_h = 1,
                                                   .dilation_w_factor = dilation,
                                                   .dilation_h_factor = dilation});
    return has_routine(
        single_op_graph(op, {zeros({1, dilation + 1, dilation + 1, 1}), zeros({1, 2, 2, 1900})},
                        {zeros({1, 1, 1, 1900})}));
  };
  EXPECT_TRUE(has_depthwise(4));
  EXPECT_FALSE(has_depthwise(127));
  const auto has_pool = [&](int32_t stride) {
    Operator op{OpCode::MAX_POOL_2D};
    op.options.Set(schema::Pool2DOptionsT{.padding = Padding::VALID,
                                          .stride_w = stride,
                                          .stride_h = 1,
                                          .filter_width = 1,
                                          .filter_height = 8});
    return has_routine(
        single_op_graph(op, {zeros({1, 8, 1024, 1})}, {zeros({1, 1, 1024 / stride, 1})}));
  };
  EXPECT_TRUE(has_pool(8));
  EXPECT_FALSE(has_pool(1024));
}

TEST_F(Simd, WithoutAVectorUnitTheReferenceRuns) {
  const Tensor input = every_code(DataType::INT8, 0);
  const Subgraph graph =
      single_op_graph({OpCode::RELU}, {input}, {output_like(input, input.shape, 3)});
  const kernels::KernelSet& set = simd_set();
  const OnlyInstructionSet only(LITECHECK_PLAIN_TARGETS);
  EXPECT_FALSE(has_routine(graph));
  EXPECT_EQ(kernels::run_graph(graph, {&set}).value(), kernels::run_graph(graph).value());
}

TEST_F(Simd, DividesEveryPairOfBytesAndByEveryInt16) {
  Tensor column = every_code(DataType::UINT8, 255);
  column.shape.push_back(1);
  Tensor bytes = every_code(DataType::UINT8, 0);
  bytes.shape = {255};
  bytes.data = Buffer::copy_of(bytes.data.bytes().subspan(1));
  Tensor words = every_code(DataType::INT16, 0);
  std::vector<double> divisors = to_doubles(words.type, words.data);
  std::ranges::replace(divisors, 0.0, 1.0);
  words.data = from_doubles(words.type, divisors);
  for (const float scale : {0.013F, 0.5F, 2.0F}) {
    for (const Subgraph& graph :
         {single_op_graph({OpCode::DIV}, {column, bytes}, {output_like(column, {256, 255}, scale)}),
          single_op_graph({OpCode::DIV}, {filled(words.type, {1}, -32768), words},
                          {output_like(words, words.shape, scale / 64)})}) {
      ASSERT_TRUE(kernels::run_graph(graph));
      EXPECT_TRUE(agrees(graph));
    }
  }
}

// One channel for each draw, with a bias of any size and sums on both sides of it.
TEST_F(Simd, RequantizesLikeTheReferenceAtAnyBiasAndMultiplier) {
  constexpr int32_t kChannels = 4099;
  cases::SeededChoices choices(1);
  const auto with_any_sign = [&](double size) { return choices.between(-1, 1) * size; };
  for (const DataType type : {DataType::INT8, DataType::INT16}) {
    const bool is_wide = type == DataType::INT16;
    const Shape shape{1, 1, 5, kChannels};
    std::vector<double> codes, weights, biases;
    Quantization per_channel{.scales = {}, .zero_points = {}, .axis = 3};
    for (int32_t channel = 0; channel < kChannels; ++channel) {
      for (int32_t i = 0; i < shape[2]; ++i)
        codes.push_back(with_any_sign(choices.magnitude(0, is_wide ? 16 : 8)));
      weights.push_back(choices.between(-128, 127));
      const double size = choices.percent(20) ? (is_wide ? 0x1p47 : 0x1p31) - choices.below(999)
                                              : choices.magnitude(-8, is_wide ? 64 : 32);
      biases.push_back(with_any_sign(size));
      per_channel.scales.push_back(any_scale(choices));
      per_channel.zero_points.push_back(0);
    }
    const Tensor input{type, shape, Quantization::per_tensor(1, 0), from_doubles(type, codes)};
    const Tensor filter{
        DataType::INT8, {1, 1, 1, kChannels}, per_channel, from_doubles(DataType::INT8, weights)};
    const DataType bias_type = is_wide ? DataType::INT64 : DataType::INT32;
    const Tensor bias{bias_type, {kChannels}, {}, from_doubles(bias_type, biases)};
    Operator op{OpCode::DEPTHWISE_CONV_2D};
    op.options.Set(schema::DepthwiseConv2DOptionsT{.stride_w = 1, .stride_h = 1});
    const Subgraph graph =
        single_op_graph(op, {input, filter, bias}, {output_like(input, shape, 1)});
    ASSERT_TRUE(has_routine(graph));
    EXPECT_TRUE(agrees(graph));
  }
}

// Each accumulator of a range, which has ties of both signs, up to the largest that the short way
// takes and just past it.
TEST_F(Simd, RequantizesSmallSumsLikeTheReference) {
  constexpr int32_t kChannels = 256;
  constexpr int32_t kLargestBias = INT32_MAX / 4 - 255 * 255;
  cases::SeededChoices choices(1);
  Tensor input = every_code(DataType::INT8, 0);
  input.shape = {1, 1, 256, 1};
  for (const int32_t largest : {300, kLargestBias, kLargestBias + 1}) {
    Tensor filter = filled(DataType::INT8, {1, 1, 1, kChannels}, 1);
    filter.quantization = {.scales = {}, .zero_points = {}, .axis = 3};
    std::vector<double> biases;
    for (int32_t channel = 0; channel < kChannels; ++channel) {
      const double scale = choices.magnitude(largest == 300 ? -10 : -34, largest == 300 ? -1 : -20);
      filter.quantization.scales.push_back(
          static_cast<float>(channel % 2 == 0 ? std::exp2(std::ilogb(scale)) : 1.99 * scale));
      filter.quantization.zero_points.push_back(0);
      biases.push_back(choices.between(-1, 1) * largest);
    }
    const Tensor bias{DataType::INT32, {kChannels}, {}, from_doubles(DataType::INT32, biases)};
    Operator op{OpCode::DEPTHWISE_CONV_2D};
    op.options.Set(schema::DepthwiseConv2DOptionsT{.stride_w = 1, .stride_h = 1});
    const Subgraph graph =
        single_op_graph(op, {input, filter, bias}, {output_like(input, {1, 1, 256, kChannels}, 1)});
    ASSERT_TRUE(has_routine(graph));
    EXPECT_TRUE(agrees(graph));
  }
}

// Each sum is as large as its type allows: at the longest window that has a routine, and one past.
TEST_F(Simd, TheLongestWindowsDoNotOverflow) {
  const auto depthwise = [](const Tensor& input, const Tensor& filter) {
    Operator op{OpCode::DEPTHWISE_CONV_2D};
    op.options.Set(
        schema::DepthwiseConv2DOptionsT{.padding = Padding::VALID, .stride_w = 1, .stride_h = 1});
    return single_op_graph(op, {input, filter}, {output_like(input, {1, 1, 1, 1}, 0x1p28F)});
  };
  const auto average = [](const Tensor& input) {
    Operator op{OpCode::AVERAGE_POOL_2D};
    op.options.Set(schema::Pool2DOptionsT{.padding = Padding::VALID,
                                          .stride_w = 1,
                                          .stride_h = 1,
                                          .filter_width = input.shape[2],
                                          .filter_height = 1});
    return single_op_graph(op, {input}, {output_like(input, {1, 1, 1, 1}, 1)});
  };
  using enum schema::DataType;
  for (const int32_t excess : {0, 1}) {
    const auto row = [&](int32_t taps) { return Shape{1, 1, taps + excess, 1}; };
    for (const Subgraph& graph :
         {depthwise(filled(UINT8, row(33025), 255), filled(UINT8, row(33025), 255)),
          depthwise(filled(INT16, row(1 << 20), -32768), filled(INT8, row(1 << 20), -128)),
          average(filled(INT16, row(32768), -32768))}) {
      EXPECT_EQ(has_routine(graph), excess == 0);
      EXPECT_TRUE(agrees(graph));
    }
  }
}

TEST_F(Simd, AHugeFilterIsNotPacked) {
  Operator op{OpCode::DEPTHWISE_CONV_2D};
  op.options.Set(schema::DepthwiseConv2DOptionsT{.stride_w = 1, .stride_h = 1});
  const Tensor row{.shape = {1, 1, 1 << 24, 1}};
  EXPECT_FALSE(has_routine(single_op_graph(op, {row, row}, {row})));
}

TEST_F(Simd, TapsThatMeetOnlyPaddingAreNotPacked) {
  Operator op{OpCode::DEPTHWISE_CONV_2D};
  op.options.Set(schema::DepthwiseConv2DOptionsT{.stride_w = 1, .stride_h = 1});
  const Tensor pixel{.shape = {1, 1, 1, 1}};
  EXPECT_TRUE(has_routine(single_op_graph(op, {pixel, {.shape = {1, 1, 1 << 27, 1}}}, {pixel})));
}

TEST_F(Simd, PacksAgainWhatIsNoConstant) {
  Operator op{OpCode::DEPTHWISE_CONV_2D};
  op.options.Set(schema::DepthwiseConv2DOptionsT{.stride_w = 1, .stride_h = 1});
  cases::SeededChoices choices(1);
  for (const int constants : {0b00, 0b01, 0b10, 0b11}) {
    std::vector inputs{noise(DataType::INT8, {1, 4, 5, 3}, choices),
                       noise(DataType::INT8, {1, 3, 3, 3}, choices),
                       noise(DataType::INT32, {3}, choices)};
    inputs[1].is_constant = (constants & 1) != 0;
    inputs[2].is_constant = (constants & 2) != 0;
    Subgraph graph = single_op_graph(op, inputs, {output_like(inputs[0], inputs[0].shape, 99)});
    std::vector<Feed>& feeds = graph.later_feeds.emplace_back();
    for (const int32_t index : graph.inputs) {
      const Tensor& input = graph.tensor(index);
      feeds.push_back({.shape = input.shape, .data = noise(input.type, input.shape, choices).data});
    }
    ASSERT_EQ(kernels::run_graph(graph).value().size(), 2);
    EXPECT_TRUE(agrees(graph));
  }
}

// Wider and deeper than generated cases, on both sides of each size at which the loops change.
TEST_F(Simd, SlidesOverWideRowsAndManyChannels) {
  using enum schema::DataType;
  cases::SeededChoices choices(1);
  for (int i = 0; i < 600; ++i) {
    const DataType type = choices.pick({FLOAT32, FLOAT32, UINT8, INT8, INT16});
    const int32_t channels = choices.pick({1, 2, 3, 5, 8, 9, 16, 19, 32, 50, 64, 100, 129, 512});
    const int32_t stride = choices.pick({1, 1, 1, 2, 2, 3, 4});
    const int32_t filter_height = choices.between(1, 3);
    int32_t filter_width = choices.pick({1, 2, 3, 3, 4, 5, 6});
    Shape shape{choices.between(1, 2), choices.between(1, 4),
                choices.between(1, channels > 64 ? 14 : 40), channels};
    if (choices.percent(10)) {
      shape[1] = std::exchange(shape[2], 1);
      filter_width = 1;
    }
    std::vector inputs{noise(type, shape, choices)};
    Shape pixels{shape[0], shape[1], (shape[2] + stride - 1) / stride, channels};
    Operator op{choices.pick({OpCode::DEPTHWISE_CONV_2D, OpCode::DEPTHWISE_CONV_2D,
                              OpCode::MAX_POOL_2D, OpCode::AVERAGE_POOL_2D})};
    const bool is_depthwise = op.code == OpCode::DEPTHWISE_CONV_2D;
    if (is_depthwise) {
      if (channels < 10) pixels[3] *= choices.pick({1, 1, 2, 3, 8, 17});
      op.options.Set(
          schema::DepthwiseConv2DOptionsT{.stride_w = stride,
                                          .stride_h = 1,
                                          .depth_multiplier = pixels[3] / channels,
                                          .dilation_w_factor = choices.pick({1, 1, 2, 3}),
                                          .dilation_h_factor = choices.pick({1, 2})});
      inputs.push_back(
          noise(type == INT16 ? INT8 : type, {1, filter_height, filter_width, pixels[3]}, choices));
    } else {
      op.options.Set(schema::Pool2DOptionsT{.stride_w = stride,
                                            .stride_h = 1,
                                            .filter_width = filter_width,
                                            .filter_height = filter_height});
    }
    Tensor output{type, pixels, inputs[0].quantization};
    if (is_depthwise && type != FLOAT32) output = output_like(inputs[0], pixels, 200);
    const oracle::Trial trial = oracle::make_trial(single_op_graph(op, inputs, {output}));
    ASSERT_TRUE(has_routine(trial.graph));
    ASSERT_TRUE(oracle::has_one_answer(trial.expectation.tier) || type != FLOAT32);
    ASSERT_TRUE(agrees(trial.graph, &trial.expectation)) << "case " << i;
  }
}

// The length moves the output too, which follows the inputs in the arena.
TEST_F(Simd, StreamsFloatsAtAnyLengthAndAlignment) {
  cases::SeededChoices choices(1);
  Operator div{OpCode::DIV};
  div.options.Set(schema::DivOptionsT{});
  for (int32_t length = 30; length < 200; ++length) {
    const Tensor values = noise(DataType::FLOAT32, {length}, choices);
    Tensor divisors = values;
    divisors.data = filled(DataType::FLOAT32, {length}, 3).data;
    const Tensor output{.shape = {length}};
    for (const Subgraph& graph : {single_op_graph({OpCode::RELU6}, {values}, {output}),
                                  single_op_graph(div, {values, divisors}, {output})}) {
      const oracle::Trial trial = oracle::make_trial(graph);
      ASSERT_TRUE(oracle::has_one_answer(trial.expectation.tier));
      ASSERT_TRUE(agrees(graph, &trial.expectation));
    }
  }
}

class SimdOp : public Simd, public testing::WithParamInterface<litecheck_op> {};

TEST_P(SimdOp, AgreesWithTheReferenceInAllTiers) {
  const auto code = static_cast<OpCode>(GetParam());
  // Float16 takes the routines of float32.
  for (const DataType type : (cases::find_op(code)->types() - TypeSet{DataType::FLOAT16}).list()) {
    const cases::Series series{1, code, type, oracle::TierSet::all()};
    for (uint64_t i = 0; i < 1000; ++i) {
      const oracle::Trial trial = cases::generate(series, i).value();
      ASSERT_TRUE(agrees(trial.graph, &trial.expectation)) << "case " << i;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Ops, SimdOp, testing::ValuesIn(kernels::simd::kOps),
                         [](const auto& op) { return op_name(static_cast<OpCode>(op.param)); });

}  // namespace
}  // namespace litecheck::property
