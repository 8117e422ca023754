#include <cfloat>
#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"
#include "oracle/compare.h"

namespace litecheck::cases::function_cases {
namespace {

using enum OpCode;

const PinnedDigest kSquareDigest(OpCode::SQUARE, 0x6859034e2305b326);
const PinnedDigest kSqrtDigest(OpCode::SQRT, 0x3df4ff35aa9751ae);
const PinnedDigest kRsqrtDigest(OpCode::RSQRT, 0x63d59666ff0f426e);
const PinnedDigest kExpDigest(OpCode::EXP, 0xa7fb05714705d917);
const PinnedDigest kLogDigest(OpCode::LOG, 0xe962f39c7f468628);
const PinnedDigest kSinDigest(OpCode::SIN, 0x35d6845636d21f40);
const PinnedDigest kCosDigest(OpCode::COS, 0x90ddc27d8aae337f);
const PinnedDigest kEluDigest(OpCode::ELU, 0xfd27a23565927627);
const PinnedDigest kGeluDigest(OpCode::GELU, 0x71d4d1f3a73ccb9b);
const PinnedDigest kCeilDigest(OpCode::CEIL, 0xb648b520fa690454);
const PinnedDigest kFloorDigest(OpCode::FLOOR, 0x362f61309ca7671f);
const PinnedDigest kRoundDigest(OpCode::ROUND, 0x38e4b8da0f4e09f7);
const PinnedDigest kSignDigest(OpCode::SIGN, 0xcd0efa88fad0de94);
const PinnedDigest kLogicalNotDigest(OpCode::LOGICAL_NOT, 0x02e0c84a2fc83a4c);

constexpr double kInf = HUGE_VAL;

// In units of u, for the real input x and the real result y.
double float_budget(OpCode op, double x, double y) {
  x = std::abs(x);
  y = std::abs(y);
  if (op == SQUARE) return y;
  if (op == EXP) return y == 0 ? 0 : (8 + 2 * x) * y;
  if (op == LOG || op == ELU) return 4 * (1 + y);
  if (op == SIN) return 8 * std::min(x, 1.0) + 0x1p-11 * x;
  if (op == COS) return 8 + 0x1p-11 * x;
  return 8 * (op == GELU ? x : y);
}

// |x f'(x)|, or more: what a relative error of the input costs.
double sensitivity(OpCode op, double x, double y) {
  if (op == LOG) return 1;
  if (op == EXP) return std::abs(x * y);
  return op == ELU || op == GELU ? 1.13 * std::abs(x) : std::abs(y) / 2;
}

// A table is off by less than twice what the function changes from the entry below the input to the
// second one above, and by what passes the type.
Values table_bounds(const Node& node, const Values& results) {
  const Values codes = to_doubles(INT16, node.input(0).data);
  // Entries near 0 are taken half a code early.
  constexpr std::array kOffsets{-1.0, -0.5, 0.0, 64.0, 127.0, 127.5, 128.0, 192.0, 255.5, 256.0};
  Values around;
  for (const double code : codes) {
    for (const double offset : kOffsets)
      around.push_back((128 * std::floor(code / 128) + offset) * step(node.input(0)));
  }
  Operator op{.code = node.code(), .options = node.op().options};
  const Shape shape{static_cast<int32_t>(around.size())};
  const Subgraph graph = single_op_graph(std::move(op), {real(shape, around)}, {real(shape, {})});
  around = oracle::find_rule(node.code())->evaluate(only_node(graph))[0].values;
  return for_each_result(results, [&](size_t i, double y) {
    const auto near = std::span(around).subspan(kOffsets.size() * i, kOffsets.size());
    if (!std::ranges::all_of(near, [](double value) { return std::isfinite(value); }))
      return 0x1p17 + std::abs(y);
    const double change = (std::ranges::max(near) - std::ranges::min(near)) / step(node.output());
    return 3 + 2 * change + 0x1p-14 * std::abs(y) + std::max(std::abs(y) - 32767, 0.0);
  });
}

const Derivation kBound({SQUARE, SQRT, RSQRT, EXP, LOG, SIN, COS, ELU, GELU},
                        [](const Node& node, const Values& results) {
                          const OpCode op = node.code();
                          const Values inputs = operand_values(node, 0);
                          const double unit = step(node.output());
                          const Values table = node.output().type == INT16 && op != SQRT
                                                   ? table_bounds(node, results)
                                                   : Values{};
                          return for_each_result(results, [&](size_t i, double y) {
                            const double budget = kU * float_budget(op, inputs[i], y * unit);
                            if (!node.output().is_quantized()) return budget + 0x1p-126;
                            const double filling =
                                (budget + 1.01 * kU * sensitivity(op, inputs[i], y * unit)) / unit;
                            const double root =
                                op == RSQRT ? 0x1p-20 / std::sqrt(step(node.input(0))) / unit : 0;
                            if (!table.empty()) return filling + table[i] + root / 2;
                            const double shifting = node.output().type == INT16 ? 0 : 256 * kU;
                            if (op != RSQRT) return filling + shifting + 0.5 + 4 * kU * std::abs(y);
                            return filling + shifting + requantizing(root, y) + root / 2 +
                                   0x1p-19 * y;
                          });
                        });

oracle::Expectation expectation_for(OpCode op, const Tensor& input, Tensor output,
                                    const oracle::Criteria& criteria = {}) {
  output.data = {};
  const Subgraph graph = single_op_graph({op}, {input}, {output});
  return oracle::expect(only_node(graph), criteria);
}

bool passes(OpCode op, const Tensor& input, const Tensor& output,
            const oracle::Criteria& criteria = {}) {
  const oracle::Expectation expectation = expectation_for(op, input, output, criteria);
  EXPECT_TRUE(oracle::has_one_answer(expectation.tier)) << expectation.reason;
  return oracle::compare(expectation, std::array{output.data}).wrong == 0;
}

bool passes(OpCode op, double x, double y, const oracle::Criteria& criteria = {}) {
  return passes(op, real({}, {x}), real({}, {y}), criteria);
}

TEST_P(NamedCase, RootsAndLogarithmsAtTheirEnds) {
  const Tensor input = real({4}, {0, 0x1p-126, 4, kInf});
  expect_outputs({SQRT}, {input}, {real({4}, {0, 0x1p-63, 2, kInf})});
  expect_outputs({RSQRT}, {input}, {real({4}, {kInf, 0x1p63, 0.5, 0})});
  expect_outputs({LOG}, {real({3}, {0, 1, kInf})}, {real({3}, {-kInf, 0, kInf})});
  // e^89 is past the largest float, and e^-200 below half of the smallest.
  expect_outputs({EXP}, {real({4}, {0, 89, -200, -kInf})}, {real({4}, {1, kInf, 0, 0})});
  expect_outputs({SQUARE}, {real({2}, {-1.5, -kInf})}, {real({2}, {2.25, kInf})});
}

TEST_P(NamedCase, QuantizedRootsAndLogarithmsSaturateAtTheirPole) {
  // The inputs stand for 0, 1, 2 and 4.
  const Tensor input = coded(INT8, {4}, {-128, -124, -120, -112}, 0.25, -128);
  // 1.414 is 22.6 sixteenths, which truncation would cut.
  expect_outputs({SQRT}, {input}, {coded(INT8, {4}, {0, 16, 23, 32}, 0x1p-4F)});
  expect_outputs({RSQRT}, {input}, {coded(INT8, {4}, {127, 64, 45, 32}, 0x1p-6F)});
  // ln 2 is 0.693.
  expect_outputs({LOG}, {input}, {coded(INT8, {4}, {-128, 10, 54, 99}, 0x1p-6F, 10)});
  // 0.36788, 1 and 2.71828 of 4096.
  expect_outputs({EXP}, {coded(INT16, {3}, {-4096, 0, 4096}, 0x1p-12F)},
                 {coded(INT16, {3}, {1507, 4096, 11134}, 0x1p-12F)});
}

TEST_P(NamedCase, SineAndCosineReduceAnyAngle) {
  expect_outputs({SIN}, {real({2}, {0x1p-30, 1e10})}, {real({2}, {0x1p-30, -0.48750602508751})});
  expect_outputs({COS}, {real({2}, {0, 1e10})}, {real({2}, {1, 0.87311962267686})});
}

TEST_P(NamedCase, EluAndBothGelusBendBelowZero) {
  // 1/e - 1 is -0.632, or -40.46 steps.
  expect_outputs({ELU}, {coded(INT8, {3}, {-1, 0, 1})}, {coded(INT8, {3}, {-40, 0, 64}, 0x1p-6F)});
  // At -3 the exact form is -0.0040497, and the one with tanh -0.0036374.
  const Tensor input = coded(INT8, {2}, {-3, 0});
  expect_outputs({GELU}, {input}, {coded(INT8, {2}, {-66, 0}, 0x1p-14F)});
  expect_outputs(with_options(GELU, schema::GeluOptionsT{.approximate = true}), {input},
                 {coded(INT8, {2}, {-60, 0}, 0x1p-14F)});
}

TEST_P(NamedCase, RoundingKeepsToItsDirection) {
  // Adding a half to either of the last two rounds up in float32.
  const Tensor input = real({6}, {-2.5, -0.5, 1.5, 0x1p31, 0.5 - 0x1p-25, 0x1p23 + 1});
  expect_outputs({CEIL}, {input}, {real({6}, {-2, 0, 2, 0x1p31, 1, 0x1p23 + 1})});
  expect_outputs({FLOOR}, {input}, {real({6}, {-3, -1, 1, 0x1p31, 0, 0x1p23 + 1})});
  expect_outputs({ROUND}, {input}, {real({6}, {-2, 0, 2, 0x1p31, 0, 0x1p23 + 1})});
}

TEST_P(NamedCase, SignAndLogicalNotTellZeroFromTheRest) {
  expect_outputs({SIGN}, {real({3}, {-kInf, 0, 0x1p-126})}, {real({3}, {-1, 0, 1})});
  expect_outputs({SIGN}, {whole(INT32, {3}, {INT32_MIN, 0, 7})}, {whole(INT32, {3}, {-1, 0, 1})});
  expect_outputs({LOGICAL_NOT}, {whole(BOOL, {2}, {0, 1})}, {whole(BOOL, {2}, {1, 0})});
}

TEST(Functions, MayTakeADenormalForZeroAndForNothingElse) {
  EXPECT_TRUE(passes(RSQRT, 0x1p-128, 0x1p64));
  EXPECT_TRUE(passes(RSQRT, 0x1p-128, kInf));
  EXPECT_FALSE(passes(RSQRT, 0x1p-128, 0x1p65));
  EXPECT_FALSE(passes(RSQRT, 0x1p-126, kInf));
  EXPECT_TRUE(passes(CEIL, 0x1p-128, 0));
  EXPECT_FALSE(passes(CEIL, 0x1p-128, 0.5));
}

TEST(Functions, OutsideTheirDomainAreJudgedOnlyAsIeee) {
  EXPECT_EQ(expectation_for(SQRT, real({}, {-1}), real({}, {})).tier, oracle::Tier::kExtreme);
  EXPECT_TRUE(passes(SQRT, -1, NAN, {.judges_nan = true}));
  EXPECT_FALSE(passes(SQRT, -1, 0, {.judges_nan = true}));
  EXPECT_FALSE(passes(LOG, 0, -FLT_MAX));
}

TEST(Functions, ACosineStaysWithinOneAtAnyAngle) {
  EXPECT_FALSE(passes(COS, 1e10, 0.5));
  EXPECT_TRUE(passes(COS, 1e20, -1));
  EXPECT_FALSE(passes(COS, 1e20, -1.001));
}

TEST(Functions, AnInt16TableMayMissByItsChordAndNoMore) {
  // Between the entries at 0 and 1/2, e^(1/4) is 1315 steps, and the chord passes through 1356.
  const auto gives = [](double code) {
    return passes(EXP, coded(INT16, {}, {64}, 0x1p-8F), coded(INT16, {}, {code}, 0x1p-10F));
  };
  EXPECT_TRUE(gives(1356));
  EXPECT_FALSE(gives(1400));
}

}  // namespace
}  // namespace litecheck::cases::function_cases
