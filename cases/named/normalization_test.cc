#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"

namespace litecheck::cases::normalization_cases {
namespace {

const PinnedDigest kLogSoftmaxDigest(OpCode::LOG_SOFTMAX, 0x1fd6a0fe5fc3a5b7);
const PinnedDigest kL2NormalizationDigest(OpCode::L2_NORMALIZATION, 0xd1a8927dbd517d9e);

// `bound(row, x, y)` for each real input and its result, in steps.
template <typename Bound>
Values row_bounds(const Node& node, const Values& results, Bound bound) {
  const Values inputs = operand_values(node, 0);
  const auto length = static_cast<size_t>(node.input(0).shape.back());
  return for_each_result(results, [&](size_t i, double y) {
    return bound(std::span(inputs).subspan(i - i % length, length), inputs[i], std::abs(y));
  });
}

const Derivation kLogSoftmaxBound({OpCode::LOG_SOFTMAX}, [](const Node& node,
                                                            const Values& results) {
  return row_bounds(node, results, [&](std::span<const double> row, double x, double y) {
    const auto n = static_cast<double>(row.size());
    if (!node.output().is_quantized()) return (1.001 * (2 * n + 16) + 4 * y) * kU;
    const double cut_off = x - std::ranges::max(row) <= -15.5 ? 8 : 0;
    return 0.5 + (n + 80) * 0x1p-16 + 0x1p-10 * step(node.input(0)) + cut_off;
  });
});

const Derivation kL2Bound({OpCode::L2_NORMALIZATION}, [](const Node& node, const Values& results) {
  return row_bounds(node, results, [&](std::span<const double> row, double x, double y) {
    const auto n = static_cast<double>(row.size());
    if (!node.output().is_quantized())
      return (1.001 * (n / 2 + 9) * kU + (std::abs(x) < 0x1p-126 ? 1 : 0)) * y + 0x1p-126;
    double squares = 0;
    for (const double value : row) squares += value * value;
    return 0.5 + std::min(0.25, 768 * step(node.input(0)) / std::sqrt(squares)) + 0x1p-19 * y;
  });
});

TEST_P(NamedCase, LogSoftmaxShiftsEachRowByItsLargestValue) {
  // -1.3133 and -0.3133 are -21.01 and -5.01 steps; ln 2 is 11.09.
  expect_outputs({OpCode::LOG_SOFTMAX}, {coded(INT8, {2, 2}, {1, 2, 100, 100})},
                 {coded(INT8, {2, 2}, {106, 122, 116, 116}, 0x1p-4F, 127)});
  // The exponential of 1000 overflows, and that of -1000 has no logarithm left.
  expect_outputs({OpCode::LOG_SOFTMAX}, {real({3}, {1000, 0, -HUGE_VAL})},
                 {real({3}, {0, -1000, -HUGE_VAL})});
}

TEST_P(NamedCase, L2NormalizationGivesUnitRowsAndKeepsZeros) {
  // 3 and -4 over 5 are 76.8 and -102.4 steps. A lone value saturates.
  expect_outputs({OpCode::L2_NORMALIZATION},
                 {coded(INT8, {3, 2}, {13, 6, 10, 10, 11, 10}, 0.1F, 10)},
                 {coded(INT8, {3, 2}, {77, -102, 0, 0, 127, 0}, 0x1p-7F)});
  // The last row's norm is below the least, 1e-6.
  expect_outputs({OpCode::L2_NORMALIZATION}, {real({3, 1}, {-8, 0, 1e-6F / 4})},
                 {real({3, 1}, {-1, 0, 0.25})});
}

TEST_P(NamedCase, NormalizationsRefuseAFreeOutputScale) {
  const Tensor codes = coded(INT8, {1}, {1});
  expect_refusal({OpCode::LOG_SOFTMAX}, {codes}, {codes}, "1/16");
  expect_refusal({OpCode::L2_NORMALIZATION}, {codes}, {codes}, "1/128");
}

}  // namespace
}  // namespace litecheck::cases::normalization_cases
