#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kConcatenationDigest(OpCode::CONCATENATION, 0x51f39171b7451667);
const PinnedDigest kPackDigest(OpCode::PACK, 0xce31c494e46dad11);

Operator concatenation(int32_t axis) {
  return with_options(OpCode::CONCATENATION, schema::ConcatenationOptionsT{.axis = axis});
}

TEST_P(NamedCase, ConcatenationInterleavesRows) {
  expect_outputs(concatenation(-1), {real({2, 1}, {1, 2}), real({2, 2}, {3, 4, 5, 6})},
                 {real({2, 3}, {1, 3, 4, 2, 5, 6})});
}

TEST_P(NamedCase, ConcatenationOfUint8Rescales) {
  // The second input stands for -300, 9 and 465; the output's step is 2, and 4.5 rounds to 5.
  expect_outputs(concatenation(0),
                 {coded(UINT8, {1}, {7}, 2, 50), coded(UINT8, {3}, {0, 103, 255}, 3, 100)},
                 {coded(UINT8, {4}, {7, 0, 55, 255}, 2, 50)});
}

TEST_P(NamedCase, ConcatenationRefusesInputsThatDoNotJoin) {
  const Tensor one = coded(INT8, {1}, {1});
  expect_refusal(concatenation(0), {one, coded(INT8, {1}, {1}, 2)}, {coded(INT8, {2}, {})},
                 "quantized differently");
  expect_refusal(concatenation(1), {one}, {one}, "out of range");
  expect_refusal(concatenation(0), {real({1, 2}, {1, 2}), real({1, 1}, {1})}, {real({2, 2}, {})},
                 "on axis 1");
}

TEST_P(NamedCase, ConcatenationKeepsInt64sThatNoDoubleHolds) {
  const auto wide = [](const std::vector<int64_t>& values) {
    return Tensor{.type = INT64,
                  .shape = {static_cast<int32_t>(values.size())},
                  .data = Buffer::copy_of(values)};
  };
  expect_outputs(concatenation(0), {wide({INT64_MAX - 1}), wide({}), wide({INT64_MIN + 1})},
                 {wide({INT64_MAX - 1, INT64_MIN + 1})});
}

Operator pack(int32_t count, int32_t axis) {
  return with_options(OpCode::PACK, schema::PackOptionsT{.values_count = count, .axis = axis});
}

TEST_P(NamedCase, PackCountsItsAxisInTheOutput) {
  const std::vector inputs{real({3}, {1, 2, 3}), real({3}, {4, 5, 6})};
  expect_outputs(pack(2, 0), inputs, {real({2, 3}, {1, 2, 3, 4, 5, 6})});
  expect_outputs(pack(2, -1), inputs, {real({3, 2}, {1, 4, 2, 5, 3, 6})});
  expect_outputs(pack(2, 0), {whole(INT32, {}, {7}), whole(INT32, {}, {8})},
                 {whole(INT32, {2}, {7, 8})});
  expect_refusal(pack(3, 1), inputs, {real({3, 2}, {})}, "number of inputs");
}

}  // namespace
}  // namespace litecheck::cases
