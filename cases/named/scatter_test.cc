#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"
#include "oracle/index_range.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kOneHotDigest(OpCode::ONE_HOT, 0xa8b9dc70d555be63);
const PinnedDigest kDynamicUpdateSliceDigest(OpCode::DYNAMIC_UPDATE_SLICE, 0xc001d6c2d7184737);
const PinnedDigest kScatterNdDigest(OpCode::SCATTER_ND, 0xf6ee0bea0cc283a0);

const Derivation kScatterBound({OpCode::SCATTER_ND}, [](const Node& node,
                                                        const std::vector<double>& results) {
  std::vector<double> terms(results.size());
  std::vector<double> magnitudes(results.size());
  const std::vector<int64_t> places = oracle::selected_places(node, 0);
  const std::vector<double> updates = to_doubles(node.input(1).type, node.input(1).data);
  for (size_t i = 0; i < updates.size(); ++i) {
    const size_t slice = updates.size() / places.size();
    const size_t element = static_cast<size_t>(places[i / slice]) * slice + i % slice;
    ++terms[element];
    magnitudes[element] += std::abs(updates[i]);
  }
  return for_each_result(results, [&](size_t i, double /*y*/) {
    if (!is_float(node.output().type)) return 0.0;
    return terms[i] < 2 ? 0x1p-126 : (terms[i] + 2) * (kU * magnitudes[i] + 0x1p-126);
  });
});

TEST_P(NamedCase, OneHotLeavesAllOffForAnIndexOutOfRange) {
  const auto one_hot = [](int32_t axis) {
    return with_options(OpCode::ONE_HOT, schema::OneHotOptionsT{.axis = axis});
  };
  // The last is 1 once it is narrowed to 32 bits.
  const std::vector inputs{whole(INT64, {4}, {1, -1, 0, 0x1p32 + 1}), indices({2}), real({}, {7}),
                           real({}, {3})};
  expect_outputs(one_hot(-1), inputs, {real({4, 2}, {3, 7, 3, 3, 7, 3, 3, 3})});
  expect_outputs(one_hot(0), inputs, {real({2, 4}, {3, 3, 7, 3, 7, 3, 3, 3})});
  expect_refusal(one_hot(-2), inputs, {real({2, 4}, {})}, "out of range");
}

TEST_P(NamedCase, DynamicUpdateSliceMovesAnUpdateUntilItFits) {
  const Operator op{OpCode::DYNAMIC_UPDATE_SLICE};
  const Tensor operand = real({2, 3}, {1, 2, 3, 4, 5, 6});
  const Tensor update = real({1, 2}, {8, 9});
  expect_outputs(op, {operand, update, whole(INT32, {2}, {1, 0})},
                 {real({2, 3}, {1, 2, 3, 8, 9, 6})});
  expect_outputs(op, {operand, update, whole(INT64, {2}, {-1, 0x1p32})},
                 {real({2, 3}, {1, 8, 9, 4, 5, 6})});
  expect_refusal(op, {update, operand, whole(INT32, {2}, {0, 0})}, {update}, "does not fit");
}

TEST_P(NamedCase, ScatterNdAddsUpdatesAtTheSamePosition) {
  const Operator op{OpCode::SCATTER_ND};
  const Tensor rows = whole(INT32, {3, 1}, {2, 0, 2});
  for (const DataType type : {FLOAT32, INT8, INT64}) {
    expect_outputs(op, {rows, whole(type, {3, 2}, {1, 2, 3, 4, 5, -6}), indices({3, 2})},
                   {whole(type, {3, 2}, {3, 4, 0, 0, 6, -4})});
  }
  expect_outputs(op, {rows, whole(BOOL, {3}, {1, 0, 1}), indices({3})},
                 {whole(BOOL, {3}, {0, 0, 1})});
  expect_refusal(op, {rows, real({3}, {1, 2, 3}), indices({2})}, {real({2}, {})}, "out of range");
}

}  // namespace
}  // namespace litecheck::cases
