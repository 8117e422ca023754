#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"

namespace litecheck::cases::cast_cases {
namespace {

const PinnedDigest kCastDigest(OpCode::CAST, 0xdc077ecef5c3c5eb);

// Only a denormal may go either way as a bool.
const Derivation kBound({OpCode::CAST}, [](const Node& node, const Values& /*results*/) {
  return for_each_result(operand_values(node, 0), [&](size_t, double x) {
    if (node.output().type == BOOL) return is_denormal(x) ? 1.0 : 0.0;
    return is_float(node.output().type) ? 0x1p-126 : 0;
  });
});

TEST_P(NamedCase, CastCutsFloatsTowardZero) {
  expect_outputs({OpCode::CAST}, {real({4}, {-1.75, -0.5, 2.5, -0x1p31})},
                 {whole(INT32, {4}, {-1, 0, 2, INT32_MIN})});
  expect_outputs({OpCode::CAST}, {real({2}, {-0.75, 255.5})}, {whole(UINT8, {2}, {0, 255})});
}

TEST_P(NamedCase, CastKeepsTheLowBitsOfAnIntegerButAllOfItsTruth) {
  const Tensor input = int64s({(int64_t{1} << 60) + 129, int64_t{1} << 32, 0});
  expect_outputs({OpCode::CAST}, {input}, {whole(INT8, {3}, {-127, 0, 0})});
  expect_outputs({OpCode::CAST}, {input}, {whole(BOOL, {3}, {1, 1, 0})});
  expect_outputs({OpCode::CAST}, {real({2}, {0.25, -0.0})}, {whole(BOOL, {2}, {1, 0})});
}

TEST_P(NamedCase, CastRoundsAnInt64ToFloatOnce) {
  // Just above a tie of float32. As a double it is the tie, which would then go down to even.
  expect_outputs({OpCode::CAST}, {int64s({(int64_t{1} << 60) + (int64_t{1} << 36) + 1})},
                 {real({1}, {0x1p60 + 0x1p37})});
}

TEST_P(NamedCase, CastIgnoresScales) {
  expect_outputs({OpCode::CAST}, {coded(UINT8, {2}, {0, 200}, 0.5, 128)}, {real({2}, {0, 200})});
  expect_outputs({OpCode::CAST}, {real({1}, {7})}, {coded(INT8, {1}, {7}, 0.5, 3)});
}

TEST(Cast, OfAFloatOutsideTheTypeHasNoAgreedAnswer) {
  for (const auto& [value, type] : {std::pair(0x1p31, INT32), {-1, UINT8}, {HUGE_VAL, INT64}}) {
    const Subgraph graph = single_op_graph({OpCode::CAST}, {real({}, {value})}, {{.type = type}});
    EXPECT_EQ(oracle::expect(only_node(graph)).tier, oracle::Tier::kExtreme) << value;
  }
}

}  // namespace
}  // namespace litecheck::cases::cast_cases
