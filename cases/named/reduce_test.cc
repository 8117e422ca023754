#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kMeanDigest(OpCode::MEAN, 0x14ca1a60297c4e2c);
const PinnedDigest kSumDigest(OpCode::SUM, 0xcb9d8bcc3cf67090);
const PinnedDigest kReduceMaxDigest(OpCode::REDUCE_MAX, 0x7c7de3d714b1bef0);
const PinnedDigest kArgMaxDigest(OpCode::ARG_MAX, 0x5cab77725cbc163d);
const PinnedDigest kReduceMinDigest(OpCode::REDUCE_MIN, 0x85f45c890e123054);
const PinnedDigest kReduceAnyDigest(OpCode::REDUCE_ANY, 0x9f5b5525ab0cf046);
const PinnedDigest kReduceAllDigest(OpCode::REDUCE_ALL, 0x4da7c776ce83c0fb);
const PinnedDigest kReduceProdDigest(OpCode::REDUCE_PROD, 0x785c6f3d73886f3d);
const PinnedDigest kArgMinDigest(OpCode::ARG_MIN, 0x7a65e25094f72ba8);

// With m as in the oracle's table, no code's factor passes the largest code's.
const Derivation kProductBound({OpCode::REDUCE_PROD}, [](const Node& node, const Values& results) {
  const double n = oracle::check(node)->terms;
  if (node.output().type == FLOAT32) {
    const Values growth = results_on(node, [](double x) { return std::max(std::abs(x), 1.0); });
    return for_each_result(results, [&](size_t i, double y) {
      return 1.001 * n * (kU * std::abs(y) + 0x1p-126 * growth[i]) + 0x1p-126;
    });
  }
  if (!node.output().is_quantized()) return Values(results.size());
  const double m = 1.001 * step(node.input(0)) / std::pow(step(node.output()), 1 / n);
  const double factor = m * oracle::largest_magnitude(oracle::scaled_values(node.input(0), 1));
  double roundings = 0;
  for (int later = 0; later < n - 1; ++later) roundings += 0.5 * m * std::pow(factor, later);
  return for_each_result(results, [&](size_t, double y) {
    return 0.5 + roundings + 1.001 * n * 0x1p-15 * std::abs(y);
  });
});

TEST_P(NamedCase, MinimaTakeTheFirstOfEquals) {
  const Tensor input = real({2, 3}, {5, 2, 2, HUGE_VAL, HUGE_VAL, HUGE_VAL});
  expect_outputs({OpCode::REDUCE_MIN}, {input, indices({1})}, {real({2}, {2, HUGE_VAL})});
  expect_outputs(with_options(OpCode::ARG_MIN, schema::ArgMinOptionsT{.output_type = INT32}),
                 {input, indices({-1})}, {whole(INT32, {2}, {1, 0})});
}

TEST_P(NamedCase, ReductionsOfBools) {
  const std::vector inputs{whole(BOOL, {3, 2}, {0, 0, 0, 1, 1, 1}), indices({1})};
  expect_outputs({OpCode::REDUCE_ANY}, inputs, {whole(BOOL, {3}, {0, 1, 1})});
  expect_outputs({OpCode::REDUCE_ALL}, inputs, {whole(BOOL, {3}, {0, 0, 1})});
  expect_outputs(with_options(OpCode::ARG_MAX, schema::ArgMaxOptionsT{.output_type = INT32}),
                 inputs, {whole(INT32, {3}, {0, 1, 0})});
}

TEST_P(NamedCase, ReductionsOfInt64AreExact) {
  constexpr int64_t kLarge = int64_t{1} << 60;
  const auto reduces = [](OpCode op, const std::vector<int64_t>& terms, int64_t result) {
    expect_outputs(with_options(op, schema::ReducerOptionsT{.keep_dims = true}),
                   {int64s(terms), indices({0})}, {int64s({result})});
  };
  reduces(OpCode::SUM, {kLarge, 3, -kLarge}, 3);
  reduces(OpCode::MEAN, {-kLarge, -kLarge - 3}, -kLarge - 1);  // Toward zero.
  reduces(OpCode::REDUCE_MAX, {kLarge, kLarge + 1}, kLarge + 1);
  reduces(OpCode::REDUCE_PROD, {kLarge + 1, -1, 3}, -3 * kLarge - 3);
}

TEST_P(NamedCase, ReduceProdMultipliesRealValues) {
  expect_outputs({OpCode::REDUCE_PROD}, {real({2, 2}, {1.5, 0, -4, 9}), indices({0})},
                 {real({2}, {-6, 0})});
  // 1.5 times -2 times 3, in steps of 1/4.
  expect_outputs({OpCode::REDUCE_PROD}, {coded(INT8, {3}, {4, -3, 7}, 0.5, 1), indices({0})},
                 {coded(INT8, {}, {-31}, 0.25, 5)});
}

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
