#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kConv2DDigest(OpCode::CONV_2D, 0x8eb10c1ab255f3a9);
const PinnedDigest kTransposeConvDigest(OpCode::TRANSPOSE_CONV, 0xfcb78d0889c4e4a0);

Operator conv() {
  return with_options(
      OpCode::CONV_2D,
      schema::Conv2DOptionsT{.padding = Padding::VALID, .stride_w = 1, .stride_h = 1});
}

TEST_P(NamedCase, ConvSumsOverTapsAndChannels) {
  // 1 + 20 + 300 + 4000, and the negated first channel: -1 - 3.
  expect_outputs(
      conv(),
      {real({1, 1, 2, 2}, {1, 2, 3, 4}), real({2, 1, 2, 2}, {1, 10, 100, 1000, -1, 0, -1, 0})},
      {real({1, 1, 1, 2}, {4321, -4})});
}

TEST_P(NamedCase, ConvGroupsReadTheirOwnChannels) {
  expect_outputs(
      conv(), {coded(INT8, {1, 1, 1, 4}, {1, 2, 3, 4}), coded(INT8, {2, 1, 1, 2}, {1, 10, 1, 10})},
      {coded(INT8, {1, 1, 1, 2}, {21, 43})});
}

TEST_P(NamedCase, TransposeConvSpreadsEachInputUnderTheFilter) {
  // At stride 2 the inputs cover cells 0..2 and 2..4. SAME keeps four cells, as the odd one is
  // last.
  const auto up = [](Padding padding) {
    return with_options(
        OpCode::TRANSPOSE_CONV,
        schema::TransposeConvOptionsT{.padding = padding, .stride_w = 2, .stride_h = 1});
  };
  const Tensor filter = real({1, 1, 3, 1}, {1, 10, 100});
  const Tensor input = real({1, 1, 2, 1}, {1, 2});
  expect_outputs(up(Padding::VALID), {constant(whole(INT32, {4}, {1, 1, 5, 1})), filter, input},
                 {real({1, 1, 5, 1}, {1, 10, 102, 20, 200})});
  expect_outputs(up(Padding::SAME), {whole(INT32, {4}, {1, 1, 4, 1}), filter, input},
                 {real({1, 1, 4, 1}, {1, 10, 102, 20})});
  expect_refusal(up(Padding::SAME), {whole(INT32, {4}, {1, 1, 3, 1}), filter, input},
                 {real({1, 1, 4, 1}, {})}, "asked for");
}

}  // namespace
}  // namespace litecheck::cases
