#include <cmath>

#include "cases/named/answers.h"
#include "cases/named/derivation.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kNonMaxSuppressionV4Digest(OpCode::NON_MAX_SUPPRESSION_V4, 0x1c4b1306bbeb14a4);
const PinnedDigest kNonMaxSuppressionV5Digest(OpCode::NON_MAX_SUPPRESSION_V5, 0x71e4e25921d64cc2);

// The score at place i has met i weights, whose exponents add up to the logarithm of its fall.
const Derivation kSoftSuppressionBound({OpCode::NON_MAX_SUPPRESSION_V5}, [](const Node& node,
                                                                            const Values& results) {
  const bool is_soft = node.input(5).data.as<float>()[0] > 0;
  const double best = oracle::largest_magnitude(oracle::real_values(node.input(1)));
  return for_each_result(results, [&](size_t i, double y) {
    const auto weights = static_cast<double>(is_soft ? i : 0);
    const double fall = weights > 0 && y > 0 && y < best ? std::log(best / y) : 0;
    return (38 * fall + 6 * weights) * kU * std::abs(y) + (1 + weights * (1 + best)) * 0x1p-126;
  });
});

const Operator kSuppress{OpCode::NON_MAX_SUPPRESSION_V4};
const Operator kSuppressSoftly{OpCode::NON_MAX_SUPPRESSION_V5};

// Boxes of height 1, from the left and the right end of each.
std::vector<Tensor> strips(const Values& ends, const Values& scores, double limit,
                           const Values& scalars) {
  Values corners;
  for (size_t i = 0; i < ends.size(); i += 2)
    corners.insert(corners.end(), {0, ends[i], 1, ends[i + 1]});
  const auto count = static_cast<int32_t>(scores.size());
  std::vector<Tensor> inputs{real({count, 4}, corners), real({count}, scores),
                             constant(whole(INT32, {}, {limit}))};
  for (const double scalar : scalars) inputs.push_back(constant(real({}, {scalar})));
  return inputs;
}

std::vector<Tensor> selection(const Values& boxes, double count, const Values& scores = {}) {
  const Shape shape{static_cast<int32_t>(boxes.size())};
  std::vector<Tensor> outputs{whole(INT32, shape, boxes), whole(INT32, {}, {count})};
  if (!scores.empty()) outputs.insert(outputs.begin() + 1, real(shape, scores));
  return outputs;
}

TEST_P(NamedCase, ASuppressedBoxSuppressesNoOther) {
  // Neighbours overlap by 3/5, and the outer two by 2/6. The middle one is given right to left.
  const Values ends{0, 4, 5, 1, 2, 6};
  expect_outputs(kSuppress, strips(ends, {1, 2, 3}, 3, {0.5, -HUGE_VAL}), selection({2, 0, 0}, 2));
  expect_outputs(kSuppress, strips(ends, {1, 2, 3}, 1, {0.5, 0}), selection({2}, 1));
  // A score of just the threshold does not count.
  expect_outputs(kSuppress, strips(ends, {1, 2, 3}, 2, {0.5, 1}), selection({2, 0}, 1));
}

TEST_P(NamedCase, ABoxWithoutAreaIsKeptOnce) {
  expect_outputs(kSuppressSoftly, strips({0, 4, 1, 1}, {1, 2}, 3, {0.5, 0, 0}),
                 selection({1, 0, 0}, 2, {2, 1, 0}));
}

TEST_P(NamedCase, SoftSuppressionLowersAScoreBelowTheNext) {
  // An overlap of 1/2 at a sigma of 1/8 weighs 3 by 1/e. The third box meets neither.
  const Values ends{0, 4, 0, 2, 5, 6};
  const double lowered = 3 * std::exp(-1.0F);
  expect_outputs(kSuppressSoftly, strips(ends, {4, 3, 2}, 3, {0.75, 1, 0.125}),
                 selection({0, 2, 1}, 3, {4, 2, lowered}));
  expect_outputs(kSuppressSoftly, strips(ends, {4, 3, 2}, 3, {0.75, 1.25, 0.125}),
                 selection({0, 2, 0}, 2, {4, 2, 0}));
}

TEST_P(NamedCase, SuppressionRefusesANegativeSigmaOrLimit) {
  expect_refusal(kSuppressSoftly, strips({0, 1}, {1}, 1, {0.5, 0, -1}), selection({0}, 0, {0}),
                 "sigma");
  expect_refusal(kSuppress, strips({0, 1}, {1}, -1, {0.5, 0}), selection({0}, 0), "negative");
}

TEST(Suppression, FollowsATieToItsOwnEnd) {
  // The first two tie and suppress each other. Only the second also suppresses the third.
  const std::vector<Tensor> inputs = strips({0, 4, 1, 5, 2, 6}, {2, 2, 1}, 2, {0.5, 0});
  EXPECT_TRUE(is_right_answer(kSuppress, inputs, selection({0, 2}, 2)));
  EXPECT_TRUE(is_right_answer(kSuppress, inputs, selection({1, 0}, 1)));
  EXPECT_FALSE(is_right_answer(kSuppress, inputs, selection({1, 2}, 2)));
  EXPECT_FALSE(is_right_answer(kSuppress, inputs, selection({0, 0}, 1)));
  EXPECT_FALSE(is_right_answer(kSuppress, inputs, selection({0, 1}, 2)));
  EXPECT_FALSE(is_right_answer(kSuppress, inputs, selection({1, 2}, 1)));
}

TEST(Suppression, MayGoEitherWayAtTheThresholdAndNowhereElse) {
  const auto is_right = [](double threshold, const Values& boxes, double count) {
    // The first two overlap by 1/2.
    return is_right_answer(kSuppress, strips({0, 4, 0, 2, 5, 6}, {3, 2, 1}, 3, {threshold, 0}),
                           selection(boxes, count));
  };
  EXPECT_TRUE(is_right(0.5, {0, 1, 2}, 3));
  EXPECT_TRUE(is_right(0.5, {0, 2, 0}, 2));
  // Once passed over, it stays out.
  EXPECT_FALSE(is_right(0.5, {0, 2, 1}, 3));
  EXPECT_FALSE(is_right(0.5 - 10 * kU, {0, 1, 2}, 3));
  EXPECT_FALSE(is_right(0.5 + 10 * kU, {0, 2, 0}, 2));
}

}  // namespace
}  // namespace litecheck::cases
