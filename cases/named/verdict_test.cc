#include <cfloat>
#include <cmath>

#include "cases/generate/build.h"
#include "cases/named/named_case.h"
#include "model/test_support.h"
#include "oracle/bounds.h"
#include "oracle/compare.h"
#include "oracle/rounding.h"

// What the oracle makes of unusual forms and values, and of each of the criteria.
namespace litecheck::cases::verdicts {
namespace {

using enum OpCode;
using oracle::Criteria;
using oracle::Tier;

constexpr double kInf = HUGE_VAL;
constexpr Criteria kIeee{.judges_nan = true};
constexpr Criteria kHalf{.is_half_precision = true};

Trial trial_of(const Operator& op, std::vector<Tensor> inputs, Tensor output,
               const Criteria& criteria = {}) {
  output.data = {};
  Trial trial =
      oracle::make_trial(single_op_graph(op, std::move(inputs), {std::move(output)}), criteria);
  EXPECT_EQ(describe(trial).op(), op.code);
  return trial;
}

// For an op on float vectors of one length.
Trial on_floats(const Operator& op, const std::vector<Values>& operands,
                const Criteria& criteria = {}) {
  const Shape shape{static_cast<int32_t>(operands[0].size())};
  std::vector<Tensor> inputs;
  inputs.reserve(operands.size());
  for (const Values& values : operands) inputs.push_back(real(shape, values));
  return trial_of(op, std::move(inputs), real(shape, {}), criteria);
}

bool passes(const Trial& trial, const Values& values) {
  EXPECT_TRUE(oracle::has_one_answer(trial.expectation.tier)) << trial.expectation.reason;
  const std::array outputs{from_doubles(trial.node().output().type, values)};
  const bool is_right =
      trial.expectation.is_valid() && oracle::compare(trial.expectation, outputs).wrong == 0;
  EXPECT_EQ(is_right, oracle::compare(trial.expectation, outputs).error <= 1);
  return is_right;
}

Tier tier(const Trial& trial) { return trial.expectation.tier; }

Operator softmax() { return with_options(SOFTMAX, schema::SoftmaxOptionsT{.beta = 1}); }
Operator valid_conv() {
  return with_options(
      CONV_2D, schema::Conv2DOptionsT{.padding = Padding::VALID, .stride_w = 1, .stride_h = 1});
}
Operator max_pool(int32_t width) {
  return with_options(MAX_POOL_2D, schema::Pool2DOptionsT{.padding = Padding::VALID,
                                                          .stride_w = 1,
                                                          .stride_h = 1,
                                                          .filter_width = width,
                                                          .filter_height = 1});
}

TEST(Verdicts, AMaskedSumIsInfiniteOrTheLowestFloat) {
  const Trial sum = on_floats({ADD}, {{1, 2}, {-kInf, 0}});
  EXPECT_EQ(tier(sum), Tier::kEdge);
  EXPECT_TRUE(passes(sum, {-kInf, 2}));
  EXPECT_TRUE(passes(sum, {-FLT_MAX, 2}));
  EXPECT_FALSE(passes(sum, {std::nextafter(-FLT_MAX, 0.0F), 2}));
  EXPECT_FALSE(passes(sum, {NAN, 2}));
  // MINIMUM has no clamp, and a finite mask does not overflow.
  EXPECT_FALSE(passes(on_floats({MINIMUM}, {{1}, {-kInf}}), {-FLT_MAX}));
  EXPECT_TRUE(passes(on_floats({ADD}, {{-3}, {-FLT_MAX}}), {-FLT_MAX}));
}

TEST_P(NamedCase, InfiniteMasksAndFillsHavePlainAnswers) {
  expect_outputs(softmax(), {real({3}, {2, -kInf, 2})}, {real({3}, {0.5, 0, 0.5})});
  expect_outputs({PADV2},
                 {real({1}, {7}), constant(whole(INT32, {1, 2}, {1, 0})), real({1}, {-kInf})},
                 {real({2}, {-kInf, 7})});
  expect_outputs({LOGISTIC}, {real({2}, {-kInf, kInf})}, {real({2}, {0, 1})});
  expect_outputs({TANH}, {real({2}, {-kInf, kInf})}, {real({2}, {-1, 1})});
  expect_outputs({RELU6}, {real({2}, {-kInf, kInf})}, {real({2}, {0, 6})});
  expect_outputs(max_pool(2), {real({1, 1, 3, 1}, {-kInf, -kInf, 4})},
                 {real({1, 1, 2, 1}, {-FLT_MAX, 4})});
  expect_outputs({REDUCE_MAX}, {real({2, 2}, {-kInf, -kInf, -kInf, 3}), indices({1})},
                 {real({2}, {-kInf, 3})});
}

TEST(Verdicts, InfinityWithoutAPlainAnswerIsExtreme) {
  EXPECT_EQ(tier(on_floats({SUB}, {{kInf}, {kInf}})), Tier::kExtreme);
  EXPECT_EQ(tier(on_floats({HARD_SWISH}, {{-kInf}})), Tier::kExtreme);
  EXPECT_EQ(tier(on_floats(softmax(), {{-kInf, -kInf}})), Tier::kExtreme);
  // One plain infinity does not excuse an overflow or a zero divisor beside it.
  EXPECT_EQ(tier(on_floats({ADD}, {{kInf, FLT_MAX}, {0, FLT_MAX}})), Tier::kExtreme);
  EXPECT_EQ(tier(on_floats({DIV}, {{kInf, 1}, {1, 0}})), Tier::kExtreme);
}

TEST_P(NamedCase, EmptyTensorsHaveEmptyOrPlainResults) {
  expect_outputs({ADD}, {real({0, 2}, {}), real({2}, {1, 2})}, {real({0, 2}, {})});
  expect_outputs(softmax(), {real({2, 0}, {})}, {real({2, 0}, {})});
  expect_outputs({CONCATENATION}, {real({0}, {}), real({1}, {5})}, {real({1}, {5})});
  expect_outputs({PAD}, {coded(INT8, {0}, {}, 1, 9), constant(whole(INT32, {1, 2}, {1, 1}))},
                 {coded(INT8, {2}, {9, 9}, 1, 9)});
}

TEST(Verdicts, NanIsJudgedOnlyOnRequest) {
  const std::vector<Values> operands{{NAN, 2, 1}, {2, NAN, 3}};
  EXPECT_EQ(tier(on_floats({MINIMUM}, operands)), Tier::kExtreme);
  const Trial minimum = on_floats({MINIMUM}, operands, kIeee);
  EXPECT_TRUE(passes(minimum, {NAN, NAN, 1}));
  EXPECT_FALSE(passes(minimum, {2, NAN, 1}));
  EXPECT_FALSE(passes(minimum, {NAN, NAN, NAN}));
  const oracle::Interval allowed = oracle::allowed_values(minimum.expectation.outputs[0], 0);
  EXPECT_TRUE(std::isnan(allowed.low) && std::isnan(allowed.high));
  EXPECT_EQ(oracle::mismatch_text(minimum.expectation, std::array{real({3}, {2, NAN, 1}).data}),
            "output 0 element 0: got 2, allowed only NaN");
  // It is left open whether a NaN wins a pool.
  EXPECT_EQ(tier(trial_of(max_pool(1), {real({1, 1, 1, 1}, {NAN})}, real({1, 1, 1, 1}, {}), kIeee)),
            Tier::kExtreme);
}

TEST_P(NamedCase, KernelsKeepANan) {
  const auto expect_kept = [](const Trial& trial) {
    ASSERT_TRUE(oracle::has_one_answer(tier(trial))) << trial.expectation.reason;
    EXPECT_TRUE(std::isnan(trial.expectation.outputs[0].exact[0]));
    EXPECT_EQ(
        oracle::compare(trial.expectation, kernels::run_graph(trial.graph, {GetParam()}).value())
            .wrong,
        0U)
        << op_name(trial.node().code());
  };
  for (const OpCode op : {ADD, MUL, DIV, MINIMUM, MAXIMUM}) {
    expect_kept(on_floats({op}, {{NAN}, {1}}, kIeee));
    expect_kept(on_floats({op}, {{1}, {NAN}}, kIeee));
  }
  for (const OpCode op : {RELU, RELU6, LOGISTIC, HARD_SWISH})
    expect_kept(on_floats({op}, {{NAN}}, kIeee));
  expect_kept(on_floats(softmax(), {{1, NAN}}, kIeee));
  expect_kept(trial_of({REDUCE_MAX}, {real({3}, {1, NAN, 2}), indices({0})}, real({}, {}), kIeee));
}

TEST(Verdicts, AToleranceCountsFromTheRealResultAfterItsClamp) {
  // The real results are 2.5, 0 and 127.
  const auto relu = [](double tolerance) {
    return trial_of({RELU}, {coded(INT8, {3}, {1, -9, 100}, 2.5)}, coded(INT8, {3}, {}),
                    {.tolerance = tolerance});
  };
  EXPECT_TRUE(passes(relu(1.5), {1, 1, 126}));
  EXPECT_TRUE(passes(relu(1.5), {4, -1, 127}));
  EXPECT_FALSE(passes(relu(1), {1, 0, 127}));
  EXPECT_FALSE(passes(relu(1), {2, 2, 127}));
  EXPECT_FALSE(passes(relu(1), {2, 0, 125}));
  // It never narrows a bound, and it leaves floats and plain integers alone.
  EXPECT_TRUE(passes(relu(0.1), {3, 0, 127}));
  EXPECT_FALSE(passes(on_floats({RELU}, {{1}}, {.tolerance = 1}), {1.5}));
  const Tensor one = whole(INT32, {1}, {1});
  EXPECT_FALSE(passes(trial_of({ADD}, {one, one}, one, {.tolerance = 1}), {3}));
}

TEST(Verdicts, HalfPrecisionAllowsItsOwnErrorsAndNoMore) {
  EXPECT_EQ(oracle::round_to_half(2049), 2048);
  EXPECT_EQ(oracle::round_to_half(0.1), 1638.0 / 16384);
  EXPECT_EQ(oracle::round_to_half(0x1.8p-24), 0x1p-23);
  EXPECT_EQ(oracle::round_to_half(65520), kInf);
  // 2049 is stored as 2048, so the difference is lost.
  const std::vector<Values> operands{{2049}, {2048}};
  EXPECT_FALSE(passes(on_floats({SUB}, operands), {0}));
  EXPECT_TRUE(passes(on_floats({SUB}, operands, kHalf), {0}));
  EXPECT_FALSE(passes(on_floats({SUB}, operands, kHalf), {4}));
  EXPECT_FALSE(passes(on_floats({RELU}, {{2048}}, kHalf), {2050}));
  EXPECT_EQ(tier(on_floats({RELU}, {{70000}}, kHalf)), Tier::kExtreme);
  EXPECT_EQ(tier(on_floats({MUL}, {{300}, {300}}, kHalf)), Tier::kExtreme);
}

TEST(Verdicts, ACurveStaysInItsRange) {
  EXPECT_TRUE(passes(on_floats({LOGISTIC}, {{-30}}), {3e-7}));
  EXPECT_FALSE(passes(on_floats({LOGISTIC}, {{-30}}), {-3e-7}));
  EXPECT_FALSE(passes(on_floats({TANH}, {{30}}), {1 + 0x1p-23}));
  EXPECT_FALSE(passes(on_floats(softmax(), {{0, 90}}), {0, 1 + 0x1p-23}));
  EXPECT_FALSE(passes(
      trial_of({LOGISTIC}, {coded(INT16, {1}, {-30})}, coded(INT16, {1}, {}, 0x1p-15F)), {-1}));
}

TEST(Verdicts, ResizingIsInDoubtOnlyWhereNeighboursDiffer) {
  // At a ratio of 4/7 the positions are in doubt by about 2^-9 of a pixel. The last three outputs
  // lie on the flat part, and the second at 4/7 of the way down the step.
  const Trial resize =
      trial_of({RESIZE_BILINEAR}, {coded(INT16, {1, 1, 4, 1}, {28000, 0, 0, 0}), indices({1, 7})},
               coded(INT16, {1, 1, 7, 1}, {}));
  EXPECT_TRUE(passes(resize, {28000, 12020, 0, 0, 0, 0, 0}));
  EXPECT_FALSE(passes(resize, {28000, 12040, 0, 0, 0, 0, 0}));
  EXPECT_FALSE(passes(resize, {28000, 12000, 0, 0, 0, 0, 1}));
}

TEST_P(NamedCase, OutputsMayHaveAnotherTypeThanInputs) {
  // (200 - 100) * (130 - 128) * 8 = 1600.
  expect_outputs({FULLY_CONNECTED},
                 {coded(UINT8, {1, 1}, {200}, 1, 100), coded(UINT8, {1, 1}, {130}, 1, 128)},
                 {coded(INT16, {1, 1}, {1600}, 0.125)});
  // 1/2 * -1/4 is -16 steps of 1/128.
  const std::vector factors{coded(INT16, {1}, {16384}, 0x1p-15F),
                            coded(INT16, {1}, {-8192}, 0x1p-15F)};
  expect_outputs({MUL}, factors, {coded(INT8, {1}, {-16}, 0x1p-7F)});
  expect_outputs({MUL}, factors, {coded(UINT8, {1}, {112}, 0x1p-7F, 128)});
  // Each is a quarter of 65536, from the lowest code.
  expect_outputs(softmax(), {coded(INT8, {4}, {3, 3, 3, 3})},
                 {coded(INT16, {4}, Values(4, -16384), 0x1p-16F, -32768)});
  // 1000 * 3 - 2000 * 2.
  expect_outputs({BATCH_MATMUL}, {coded(INT16, {1, 2}, {1000, -2000}), coded(INT8, {2, 1}, {3, 2})},
                 {coded(INT16, {1, 1}, {-1000})});
}

TEST_P(NamedCase, ABiasMayBeARow) {
  const Tensor bias = real({1, 2}, {10, 20});
  expect_outputs({FULLY_CONNECTED}, {real({1, 1}, {2}), real({2, 1}, {1, 3}), bias},
                 {real({1, 2}, {12, 26})});
  expect_outputs(valid_conv(), {real({1, 1, 1, 1}, {2}), real({2, 1, 1, 1}, {1, 3}), bias},
                 {real({1, 1, 1, 2}, {12, 26})});
}

TEST(Verdicts, ARunTimeShapeReplacesTheStoredPlaceholder) {
  const Operator op = with_options(
      TRANSPOSE_CONV,
      schema::TransposeConvOptionsT{.padding = Padding::VALID, .stride_w = 1, .stride_h = 1});
  const Trial trial = trial_of(
      op,
      {whole(INT32, {4}, {1, 1, 3, 1}), real({1, 1, 2, 1}, {1, 10}), real({1, 1, 2, 1}, {2, 3})},
      real({1, 1, 1, 1}, {}));
  ASSERT_EQ(trial.node().output().shape, (Shape{1, 1, 3, 1}));
  EXPECT_TRUE(passes(trial, {2, 23, 30}));
  EXPECT_FALSE(passes(trial, {2, 23, 31}));
  EXPECT_EQ(to_doubles(FLOAT32, kernels::run_graph(trial.graph).value()[0]), (Values{2, 23, 30}));
}

TEST(Verdicts, ALongSumIsExtremeOnlyIfItsDataCanOverflow) {
  const auto sum_of = [](double input) {
    return trial_of({FULLY_CONNECTED},
                    {coded(INT16, {1, 1000}, Values(1000, input)),
                     coded(INT8, {1, 1000}, Values(1000, 100)), whole(INT32, {1}, {0})},
                    coded(INT16, {1, 1}, {}, 0x1p17F));
  };
  // 21474 * 100,000 is just below 2^31, and 16383.36 steps.
  EXPECT_TRUE(passes(sum_of(21474), {16383}));
  EXPECT_FALSE(passes(sum_of(21474), {16385}));
  EXPECT_EQ(tier(sum_of(21475)), Tier::kExtreme);
}

TEST(Verdicts, WeightsOfMinus128AreExtremeOnlyIfAPairOfProductsCanOverflow) {
  const auto layer = [](const Values& input, const Values& weights) {
    return trial_of({FULLY_CONNECTED},
                    {coded(INT8, {1, 2}, input), constant(coded(INT8, {2, 2}, weights))},
                    coded(INT8, {1, 2}, {}, 512));
  };
  EXPECT_TRUE(passes(layer({-128, -128}, {-128, 0, 0, -128}), {32, 32}));
  EXPECT_TRUE(passes(layer({-124, -124}, {-128, -128, 0, 0}), {62, 0}));
  EXPECT_EQ(tier(layer({-128, -128}, {-128, -128, 0, 0})), Tier::kExtreme);

  // One such row in four may wrap, from 64 to -64, and the others are judged.
  const auto tall = trial_of({FULLY_CONNECTED},
                             {coded(INT8, {1, 2}, {-128, -128}),
                              constant(coded(INT8, {4, 2}, {-128, -128, 4, 0, 0, 0, 0, 0}))},
                             coded(INT8, {1, 4}, {}, 512));
  EXPECT_TRUE(passes(tall, {64, -1, 0, 0}));
  EXPECT_TRUE(passes(tall, {-64, -1, 0, 0}));
  EXPECT_FALSE(passes(tall, {64, 0, 0, 0}));
}

TEST(Verdicts, ADepthMultiplierMustAgreeWithTheShapes) {
  const auto tier_with = [](int32_t multiplier) {
    const Tensor two = real({1, 1, 1, 2}, {1, 2});
    return tier(
        trial_of(with_options(DEPTHWISE_CONV_2D,
                              schema::DepthwiseConv2DOptionsT{
                                  .stride_w = 1, .stride_h = 1, .depth_multiplier = multiplier}),
                 {real({1, 1, 1, 1}, {1}), two}, two));
  };
  EXPECT_TRUE(oracle::has_one_answer(tier_with(2)));
  EXPECT_EQ(tier_with(0), Tier::kExtreme);
  EXPECT_EQ(tier_with(INT32_MAX), Tier::kExtreme);
}

TEST(Verdicts, AFormThatARuntimeTakesIsNotMalformed) {
  const Tensor code = coded(INT8, {1, 1}, {1});
  const Tensor wide = coded(INT16, {1, 1}, {1});
  const Tensor pixel = real({1, 1, 1, 1}, {1});
  Tensor by_channel = coded(INT8, {1, 2}, {1, 2});
  by_channel.quantization = {{1, 2}, {0, 0}, 1};
  const auto tanh = static_cast<Activation>(4);
  for (const Trial& trial : {
           trial_of({BATCH_MATMUL}, {code, by_channel}, coded(INT8, {1, 2}, {})),
           trial_of({FULLY_CONNECTED}, {wide, wide}, wide),
           trial_of({FULLY_CONNECTED}, {code, code}, wide),
           trial_of({MUL}, {wide, wide}, code),
           trial_of({MAXIMUM}, {code, code}, coded(INT8, {1, 1}, {}, 2)),
           trial_of({RESHAPE}, {code}, code),
           trial_of({CONCATENATION}, {real({}, {1}), real({}, {2})}, real({2}, {})),
           trial_of({CONCATENATION}, {wide}, coded(INT16, {1, 1}, {}, 2)),
           trial_of({RESHAPE}, {coded(INT16, {1}, {1}, 1, 5), indices({1})},
                    coded(INT16, {1}, {}, 1, 5)),
           trial_of(with_options(ADD, schema::AddOptionsT{.fused_activation_function = tanh}),
                    {code, code}, code),
           trial_of(valid_conv(), {real({1, 0, 1, 1}, {}), pixel}, real({1, 0, 1, 1}, {})),
           trial_of(max_pool(2), {pixel}, real({1, 1, 0, 1}, {})),
           trial_of({SUM}, {real({}, {1}), indices({0})}, real({}, {})),
       }) {
    EXPECT_TRUE(trial.expectation.is_unknown_form())
        << op_name(trial.node().code()) << ": " << trial.expectation.reason;
  }
  EXPECT_EQ(tier(trial_of(max_pool(3), {pixel}, pixel)), Tier::kMalformed);
}

TEST(Verdicts, Rndnu16ShiftsBeforeItMultiplies) {
  const oracle::RoundingRule rule = oracle::parse_rule("rndnu16").value();
  EXPECT_FALSE(oracle::stays_in_bounds(rule));
  // 24 * 3/64 is 1.125. But 24 / 16 rounds to 2, and 2 * 3/4 to 2 again; both ties go upward.
  EXPECT_EQ(oracle::apply(rule, {24, 3, 1, 64}), 2);
  EXPECT_EQ(oracle::apply(rule, {-24, 3, 1, 64}), -1);
  EXPECT_EQ(oracle::apply({}, {24, 3, 1, 64}), 1);
}

}  // namespace
}  // namespace litecheck::cases::verdicts
