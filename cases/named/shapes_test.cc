#include <cmath>

#include "cases/named/derivation.h"
#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kShapeDigest(OpCode::SHAPE, 0x6019d1d1cacc67e9);
const PinnedDigest kRankDigest(OpCode::RANK, 0x60399ffeda359a1c);
const PinnedDigest kBroadcastArgsDigest(OpCode::BROADCAST_ARGS, 0x91832bc6e5be61e0);
const PinnedDigest kRangeDigest(OpCode::RANGE, 0xf9037bd0009c234c);

const Derivation kRangeBound({OpCode::RANGE}, [](const Node& node,
                                                 const std::vector<double>& results) {
  return for_each_result(results, [&](size_t i, double y) {
    const double largest = std::max(std::abs(results[0]), std::abs(y));
    return is_float(node.output().type) ? static_cast<double>(i + 3) * (kU * largest + 0x1p-126)
                                        : 0;
  });
});

TEST_P(NamedCase, ShapeAndRankReadNoData) {
  const auto shape = [](DataType type) {
    return with_options(OpCode::SHAPE, schema::ShapeOptionsT{.out_type = type});
  };
  const Tensor empty = real({3, 0, 2}, {});
  expect_outputs(shape(INT64), {empty}, {whole(INT64, {3}, {3, 0, 2})});
  expect_outputs(shape(INT32), {real({}, {1})}, {whole(INT32, {0}, {})});
  expect_refusal(shape(INT32), {empty}, {whole(INT64, {3}, {})}, "not int32");
  expect_outputs({OpCode::RANK}, {empty}, {whole(INT32, {}, {3})});
}

TEST_P(NamedCase, BroadcastArgsLetsZeroWinOverOne) {
  const Operator op{OpCode::BROADCAST_ARGS};
  const Tensor left = whole(INT64, {3}, {5, 1, 3});
  expect_outputs(op, {left, whole(INT64, {2}, {0, 1})}, {whole(INT64, {3}, {5, 0, 3})});
  expect_refusal(op, {left, whole(INT64, {1}, {2})}, {left}, "do not broadcast");
}

std::vector<Tensor> range_operands(DataType type, const Values& values) {
  std::vector<Tensor> operands;
  for (const double value : values) operands.push_back(constant(whole(type, {}, {value})));
  return operands;
}

TEST_P(NamedCase, RangeStopsBeforeItsLimit) {
  const Operator op{OpCode::RANGE};
  expect_outputs(op, range_operands(INT32, {1, 7, 3}), {whole(INT32, {2}, {1, 4})});
  expect_outputs(op, range_operands(INT64, {1, -6, -3}), {whole(INT64, {3}, {1, -2, -5})});
  expect_outputs(op, range_operands(INT32, {2, 2, -1}), {whole(INT32, {0}, {})});
  expect_outputs(op, range_operands(FLOAT32, {-0.5, 0.125, 0.25}), {real({3}, {-0.5, -0.25, 0})});
  expect_refusal(op, range_operands(INT32, {0, 1, -1}), {whole(INT32, {0}, {})}, "do not lead");
  expect_refusal(op, range_operands(FLOAT32, {0, 1, 0}), {real({0}, {})}, "do not lead");
}

}  // namespace
}  // namespace litecheck::cases
