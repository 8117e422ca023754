#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"

namespace litecheck::cases::sums_cases {
namespace {

const PinnedDigest kAddNDigest(OpCode::ADD_N, 0x847eb352d30616ff);
const PinnedDigest kCumsumDigest(OpCode::CUMSUM, 0x8caeeb4e111f27bf);

const Derivation kBound({OpCode::ADD_N, OpCode::CUMSUM}, [](const Node& node,
                                                            const Values& results) {
  if (node.output().type == FLOAT32) {
    const Values terms = results_on(node, [](double) { return 1.0; });
    const Values sizes = results_on(node, [](double x) { return std::abs(x); });
    return for_each_result(
        results, [&](size_t i, double) { return (terms[i] + 2) * (kU * sizes[i] + 0x1p-126); });
  }
  const double multiplier = step(node.input(0)) / step(node.output());
  return for_each_result(results, [&](size_t, double y) {
    if (!node.output().is_quantized()) return 0.0;
    return std::max(requantizing(multiplier, y), requantizing(0x1p-19 * multiplier, y));
  });
});

Operator cumsum(bool is_exclusive, bool is_reversed) {
  return with_options(OpCode::CUMSUM,
                      schema::CumsumOptionsT{.exclusive = is_exclusive, .reverse = is_reversed});
}

TEST_P(NamedCase, AddNTakesOffTheZeroPointOnceForEachInput) {
  // 1 + 2 + 4, and -5 three times, in steps of 1/2.
  const auto input = [](double code) { return coded(INT8, {2}, {code, 5}, 1, 10); };
  expect_outputs({OpCode::ADD_N}, {input(11), input(12), input(14)},
                 {coded(INT8, {2}, {17, -27}, 0.5, 3)});
}

TEST_P(NamedCase, AddNDoesNotBroadcast) {
  const Tensor two = real({2}, {1, 2});
  expect_refusal({OpCode::ADD_N}, {two, real({1}, {1})}, {two}, "differ in shape");
}

TEST_P(NamedCase, CumsumRunsEitherWayWithOrWithoutItsOwnTerm) {
  const Tensor input = real({3, 2}, {1, 10, 2, 20, 4, 40});
  const std::vector inputs{input, indices({0})};
  expect_outputs(cumsum(false, false), inputs, {real({3, 2}, {1, 10, 3, 30, 7, 70})});
  expect_outputs(cumsum(true, false), inputs, {real({3, 2}, {0, 0, 1, 10, 3, 30})});
  expect_outputs(cumsum(false, true), inputs, {real({3, 2}, {7, 70, 6, 60, 4, 40})});
  expect_outputs(cumsum(true, true), {input, indices({-1})}, {real({3, 2}, {10, 0, 20, 0, 40, 0})});
}

TEST_P(NamedCase, CumsumOfInt64IsExact) {
  constexpr int64_t kLarge = int64_t{1} << 60;
  expect_outputs(cumsum(false, false), {int64s({kLarge, 1, -kLarge}), indices({0})},
                 {int64s({kLarge, kLarge + 1, 1})});
}

}  // namespace
}  // namespace litecheck::cases::sums_cases
