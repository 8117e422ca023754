#include "cases/named/derivation.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "cases/generate/generator.h"
#include "cases/ops/registry.h"
#include "model/half.h"
#include "model/half_ops.h"
#include "oracle/compare.h"

namespace litecheck::cases {
namespace {

class Intervals : public testing::TestWithParam<OpCases> {
 protected:
  // Calls `check(node, expected)` for each output of some cases of each of the op's types, in their
  // first invocation.
  template <typename Check>
  static void for_each_output(uint64_t cases, Check check) {
    for (const DataType type : GetParam().types().list()) {
      for (uint64_t index = 0; index < cases && !HasFailure(); ++index) {
        SCOPED_TRACE(std::format("{} case {}", type_name(type), index));
        const Trial trial = generate({11, GetParam().code, type}, index).value();
        for (const oracle::ExpectedOutput& expected :
             std::span(trial.expectation.outputs).first(trial.graph.outputs.size()))
          check(trial.node(), expected);
      }
    }
  }
};

// The last value of the type that is inside an interval on one side, and the first that is outside.
struct Edge {
  double inside;
  double outside;
};

double next_half(double value, double direction) {
  if (value == 0) return direction * 0x1p-24;
  if (value == direction * HUGE_VAL) return value;
  return from_half(static_cast<uint16_t>(to_half(value) + (value * direction > 0 ? 1 : -1)));
}

Edge edge_of(DataType type, double limit, double outward) {
  if (std::isnan(limit)) return {limit, 0};
  if (!is_float(type)) return {limit, limit + outward};
  if (type == DataType::FLOAT16) {
    double inside = from_half(to_half(limit));
    if (outward * inside > outward * limit) inside = next_half(inside, -outward);
    return {inside, next_half(inside, outward)};
  }
  const auto away = static_cast<float>(outward * HUGE_VAL);
  auto inside = static_cast<float>(limit);
  if (outward * inside > outward * limit) inside = std::nextafter(inside, -away);
  return {inside, std::nextafter(inside, away)};
}

TEST_P(Intervals, PassAValueAtTheirEdgeAndFailTheNextOne) {
  size_t refused = 0;
  for_each_output(20, [&](const Node& /*node*/, const oracle::ExpectedOutput& expected) {
    const oracle::Expectation alone{.outputs = {expected}};
    if (expected.type == DataType::INT64) {
      std::vector<int64_t> values(std::from_range, expected.bytes.as<int64_t>());
      EXPECT_EQ(oracle::compare(alone, std::array{Buffer::copy_of(values)}).wrong, 0U);
      for (int64_t& value : values) value ^= 1;
      EXPECT_EQ(oracle::compare(alone, std::array{Buffer::copy_of(values)}).wrong, values.size());
      refused += values.size();
      return;
    }
    for (const double outward : {-1.0, 1.0}) {
      std::vector<double> inside;
      std::vector<double> outside;
      for (size_t i = 0; i < expected.exact.size(); ++i) {
        const auto [low, high] = oracle::allowed_values(expected, i);
        const Edge edge = edge_of(expected.type, outward < 0 ? low : high, outward);
        inside.push_back(edge.inside);
        outside.push_back(edge.outside);
      }
      // A target may put any byte in a bool.
      const DataType type = expected.type == DataType::BOOL ? DataType::UINT8 : expected.type;
      const Buffer right = from_doubles(type, inside);
      const Buffer wrong = from_doubles(type, outside);
      // At the end of its type a value cannot step outside.
      const size_t moved =
          std::transform_reduce(inside.begin(), inside.end(), to_doubles(type, wrong).begin(),
                                size_t{0}, std::plus{}, std::not_equal_to{});
      EXPECT_EQ(oracle::compare(alone, std::array{right}).wrong, 0U);
      EXPECT_EQ(oracle::compare(alone, std::array{wrong}).wrong, moved);
      refused += moved;
    }
  });
  EXPECT_GT(refused, 0U);
}

TEST_P(Intervals, AreNoWiderThanTheirDerivation) {
  const Derivation::Bounds derivation = Derivation::find(GetParam().code);
  for_each_output(40, [&](const Node& node, const oracle::ExpectedOutput& expected) {
    // float16_test.cc states the bounds of float16.
    if (is_half_node(node)) return;
    std::vector<double> results = expected.exact;
    for (double& result : results) result -= expected.origin;
    const std::vector<double> bounds =
        derivation == nullptr
            ? std::vector<double>(results.size(), is_float(expected.type) ? 0x1p-126 : 0)
            : derivation(node, results);
    ASSERT_EQ(bounds.size(), results.size());
    for (size_t i = 0; i < bounds.size(); ++i) {
      if (!std::isfinite(results[i])) {
        ASSERT_EQ(expected.bounds[i], 0) << "element " << i;
        continue;
      }
      // The slack is for float64's own rounding.
      const double bound = bounds[i] * (1 + 1e-6) + (is_float(expected.type) ? 0 : 2e-9);
      ASSERT_LE(expected.bounds[i], bound) << "element " << i;
      // An integer's limit may lie on a tie, and so be either of two codes.
      const auto [low, high] = oracle::allowed_values(expected, i);
      const bool is_on_a_tie = !is_float(expected.type) && high == low + 1 &&
                               (high == expected.floor.high || low == expected.ceiling.low);
      ASSERT_TRUE(is_on_a_tie || high - low <= 2 * bound + 0x1p-50 * std::abs(high))
          << "element " << i << " may be " << low << ".." << high;
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Ops, Intervals, testing::ValuesIn(all_ops().begin(), all_ops().end()),
                         [](const auto& op) { return op_name(op.param.code); });

}  // namespace
}  // namespace litecheck::cases
