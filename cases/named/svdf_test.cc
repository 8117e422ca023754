#include "cases/named/derivation.h"
#include "cases/named/named_case.h"
#include "cases/named/named_sequence.h"
#include "model/recurrent_operands.h"
#include "oracle/compare.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kSvdfDigest(OpCode::SVDF, 0xf7c06206f4c435bf);

// In the first invocation, only each filter's last time weight meets a feature.
const Derivation kSvdfBound({OpCode::SVDF}, [](const Node& node, const Values& results) {
  const Tensor& time = node.input(svdf::kTimeWeights);
  const Values time_weights = oracle::real_values(time);
  const auto memory = static_cast<size_t>(time.shape[1]);
  const auto filters = static_cast<size_t>(time.shape[0]);
  const auto units = static_cast<size_t>(node.output().shape[1]);
  const size_t rank = filters / units;
  const Values bias =
      node.has_input(svdf::kBias) ? oracle::real_values(node.input(svdf::kBias)) : Values(units);
  const double state_step = step(node.input(svdf::kState));
  const double to_state =
      step(node.input(0)) * step(node.input(svdf::kFeatureWeights)) / state_step;
  const bool is_integer = node.output().is_quantized();
  return for_each_result(results, [&](size_t i, double y) {
    double carried = 0;
    double magnitude = std::abs(bias[i % units]);
    for (size_t filter = i % units * rank; filter < (i % units + 1) * rank; ++filter) {
      const StatedProduct feature(node.input(0), i / units, node.input(svdf::kFeatureWeights),
                                  filter);
      const double error = is_integer
                               ? state_step * requantizing(to_state, feature.magnitude / state_step)
                               : feature.float_error(node.input(0).shape[1]);
      const double weight = std::abs(time_weights[(filter + 1) * memory - 1]);
      carried += weight * error;
      magnitude += weight * (feature.magnitude + error);
    }
    if (!is_integer)
      return carried + static_cast<double>(rank * memory + 6) * (kU * magnitude + 0x1p-60);
    if (magnitude >= 0x1p31 * state_step * step(time)) return HUGE_VAL;
    const double output_step = step(node.output());
    return (carried + 0x1p-48 * magnitude) / output_step +
           requantizing(state_step * step(time) / output_step, y);
  });
});

Operator svdf_of_rank(int32_t rank, Activation activation = Activation::NONE) {
  return with_options(OpCode::SVDF,
                      schema::SVDFOptionsT{.rank = rank, .fused_activation_function = activation});
}

TEST_P(NamedCase, SvdfWeighsEachFiltersLastFeaturesOldestFirst) {
  // The features are (3, 2), then (2, 6), then 0. The second output is 30 + 2 + 200 + 12 + 0.5.
  const std::vector inputs{real({1, 2}, {1, 1}), constant(real({2, 2}, {1, 2, 3, -1})),
                           constant(real({2, 2}, {10, 1, 100, 2})), constant(real({1}, {0.5})),
                           variable(real({1, 4}, {}))};
  expect_outputs(svdf_of_rank(2), inputs, {real({1, 1}, {7.5})});
  expect_sequence(*GetParam(), single_op_graph(svdf_of_rank(2), inputs, {real({1, 1}, {})}),
                  {{2, 0}, {0, 0}, {0, 0}}, {{7.5}, {244.5}, {620.5}, {0.5}});
}

TEST_P(NamedCase, SvdfKeepsTheMemoriesOfBatchesApart) {
  // Each output is the batch's previous input.
  const Subgraph graph = single_op_graph(
      svdf_of_rank(1),
      {real({2, 1}, {1, 2}), constant(real({1, 1}, {1})), constant(real({1, 2}, {1, 0})),
       constant(real({1}, {0})), variable(real({2, 2}, {}))},
      {real({2, 1}, {})});
  expect_sequence(*GetParam(), graph, {{3, 4}, {0, 0}}, {{0, 0}, {1, 2}, {3, 4}});
}

Subgraph integer_svdf(DataType state, int64_t state_zero_point, Activation activation) {
  return single_op_graph(svdf_of_rank(1, activation),
                         {coded(INT8, {1, 1}, {11}, 1, 1), constant(coded(INT8, {1, 1}, {2})),
                          constant(coded(state, {1, 2}, {1, 2})), constant(whole(INT32, {1}, {0})),
                          variable(coded(state, {1, 2}, {}, 4, state_zero_point))},
                         {coded(INT8, {1, 1}, {}, 4, -3)});
}

TEST_P(NamedCase, SvdfSaturatesAFeatureAfterAddingTheStatesZeroPoint) {
  // The features are 5, 50 and -5 steps. Above a zero point of 100 there is room for 27.
  expect_sequence(*GetParam(), integer_svdf(INT16, 0, Activation::NONE), {{101}, {-9}},
                  {{10 - 3}, {5 + 100 - 3}, {50 - 10 - 3}});
  expect_sequence(*GetParam(), integer_svdf(INT8, 100, Activation::NONE), {{101}, {-9}},
                  {{10 - 3}, {5 + 54 - 3}, {27 - 10 - 3}});
}

TEST_P(NamedCase, SvdfAppliesItsActivationToCodes) {
  // The second sum is 5 - 20 steps.
  expect_sequence(*GetParam(), integer_svdf(INT16, 0, Activation::RELU), {{-19}}, {{7}, {-3}});
}

TEST(Svdf, ASumThatMayOverflowLeavesTheOthersToBeJudged) {
  const auto expect_with = [](const Values& bias) {
    const Subgraph graph =
        single_op_graph(svdf_of_rank(1),
                        {coded(INT8, {1, 1}, {64}), constant(coded(INT8, {2, 1}, {64, 64})),
                         constant(coded(INT16, {2, 1}, {2, 2})), constant(whole(INT32, {2}, bias)),
                         variable(coded(INT16, {1, 2}, {}))},
                        {coded(INT8, {1, 2}, {}, 1024)});
    return oracle::expect(only_node(graph));
  };
  const oracle::Expectation half_known = expect_with({INT32_MAX, 0});
  ASSERT_TRUE(oracle::has_one_answer(half_known.tier));
  const auto wrong = [&](const Values& codes) {
    return oracle::compare(half_known, std::array{from_doubles(INT8, codes)}).wrong;
  };
  EXPECT_EQ(wrong({127, 8}), 0U);
  EXPECT_EQ(wrong({-128, 8}), 0U);
  EXPECT_EQ(wrong({127, 9}), 1U);
  EXPECT_EQ(expect_with({INT32_MAX, INT32_MAX}).tier, oracle::Tier::kExtreme);
}

TEST_P(NamedCase, SvdfReadsHybridUint8WeightsAsSigned) {
  // 4 times -1/2 times 2/4, and 3 more.
  expect_outputs(svdf_of_rank(1),
                 {real({1, 1}, {4}), constant(coded(UINT8, {1, 1}, {255}, 0.5)),
                  constant(coded(UINT8, {1, 1}, {2}, 0.25)), constant(real({1}, {3})),
                  variable(real({1, 1}, {}))},
                 {real({1, 1}, {2})});
}

TEST_P(NamedCase, SvdfRefusesAWrongRankOrState) {
  std::vector inputs{real({1, 1}, {1}), constant(real({1, 1}, {1})), constant(real({1, 1}, {1})),
                     constant(real({1}, {0})), variable(real({1, 1}, {}))};
  expect_refusal(svdf_of_rank(0), inputs, {real({1, 1}, {})}, "does not divide");
  expect_refusal(svdf_of_rank(2), inputs, {real({1, 1}, {})}, "does not divide");
  inputs[svdf::kState] = variable(real({1, 2}, {}));
  expect_refusal(svdf_of_rank(1), inputs, {real({1, 1}, {})}, "the state's shape");
  inputs[svdf::kState] = constant(real({1, 1}, {0}));
  expect_refusal(svdf_of_rank(1), inputs, {real({1, 1}, {})}, "must be a variable");
}

}  // namespace
}  // namespace litecheck::cases
