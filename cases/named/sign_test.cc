#include "cases/named/derivation.h"
#include "cases/named/named_case.h"
#include "oracle/expectation.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kNegDigest(OpCode::NEG, 0x7722fb2a103b7cc0);
const PinnedDigest kAbsDigest(OpCode::ABS, 0x3a749b366662a361);

const Derivation kSignBound({OpCode::NEG, OpCode::ABS}, [](const Node& node,
                                                           const Values& results) {
  const double multiplier = step(node.input(0)) / step(node.output());
  return for_each_result(results, [&](size_t, double y) {
    return node.output().is_quantized() ? requantizing(multiplier, y) : 0x1p-126;
  });
});

TEST_P(NamedCase, NegIsExactOnFloatsAndIntegers) {
  expect_outputs({OpCode::NEG}, {real({3}, {1.5, 0, -0x1p127})}, {real({3}, {-1.5, 0, 0x1p127})});
  expect_outputs({OpCode::NEG}, {whole(INT32, {2}, {INT32_MAX, -INT32_MAX})},
                 {whole(INT32, {2}, {-INT32_MAX, INT32_MAX})});
  // A double would round 2^53 + 1 to 2^53, and 2^63 - 1 out of the type.
  constexpr int64_t kOdd = (int64_t{1} << 53) + 1;
  expect_outputs({OpCode::NEG}, {int64s({kOdd, -INT64_MAX})}, {int64s({-kOdd, INT64_MAX})});
}

TEST_P(NamedCase, NegNegatesTheRealValueAndNotTheCode) {
  // The inputs stand for -5, 0 and 1.5. A step of the output is 1/4, and 0 is at -20.
  expect_outputs({OpCode::NEG}, {coded(INT8, {3}, {0, 10, 13}, 0.5, 10)},
                 {coded(INT8, {3}, {0, -20, -26}, 0.25, -20)});
}

TEST_P(NamedCase, NegSaturatesTheLowestCode) {
  expect_outputs({OpCode::NEG}, {coded(INT8, {2}, {-128, 127})}, {coded(INT8, {2}, {127, -127})});
  expect_outputs({OpCode::NEG}, {coded(INT16, {2}, {-32768, 5})}, {coded(INT16, {2}, {32767, -5})});
}

TEST_P(NamedCase, NegRefusesAnotherTypeOrShape) {
  const Tensor input = whole(INT32, {2}, {1, 2});
  expect_refusal({OpCode::NEG}, {input}, {whole(INT64, {2}, {})}, "int64, not int32");
  expect_refusal({OpCode::NEG}, {input}, {whole(INT32, {1, 2}, {})}, "shape");
}

TEST_P(NamedCase, AbsMirrorsAtTheZeroPointAndSaturates) {
  // The inputs stand for -138, -3 and 2.
  expect_outputs({OpCode::ABS}, {coded(INT8, {3}, {-128, 7, 12}, 1, 10)},
                 {coded(INT8, {3}, {127, -122, -124}, 0.5, -128)});
  expect_outputs({OpCode::ABS}, {real({2}, {-1.5, 2})}, {real({2}, {1.5, 2})});
  for (const DataType type : {INT16, INT32})
    expect_outputs({OpCode::ABS}, {whole(type, {2}, {-32767, 5})}, {whole(type, {2}, {32767, 5})});
}

TEST(Neg, OfTheLowestIntegerHasNoAgreedAnswer) {
  for (const Tensor& input : {whole(INT32, {2}, {0, INT32_MIN}), int64s({0, INT64_MIN})}) {
    const Subgraph graph =
        single_op_graph({OpCode::NEG}, {input}, {{.type = input.type, .shape = {2}}});
    EXPECT_EQ(oracle::expect(only_node(graph)).tier, oracle::Tier::kExtreme);
  }
}

}  // namespace
}  // namespace litecheck::cases
