#include "cases/named/named_case.h"

namespace litecheck::cases {
namespace {

const PinnedDigest kSqueezeDigest(OpCode::SQUEEZE, 0x87a19365bad342fa);
const PinnedDigest kExpandDimsDigest(OpCode::EXPAND_DIMS, 0x9189935e270dc642);

Operator squeeze(std::vector<int32_t> axes) {
  return with_options(OpCode::SQUEEZE, schema::SqueezeOptionsT{.squeeze_dims = std::move(axes)});
}

TEST_P(NamedCase, SqueezeDropsEveryUnitAxisIfNoneIsNamed) {
  const Tensor input = real({1, 2, 1, 2}, {1, 2, 3, 4});
  expect_outputs(squeeze({}), {input}, {real({2, 2}, {1, 2, 3, 4})});
  expect_outputs({OpCode::SQUEEZE}, {input}, {real({2, 2}, {1, 2, 3, 4})});
  expect_outputs(squeeze({}), {real({1, 1}, {7})}, {real({}, {7})});
}

TEST_P(NamedCase, SqueezeKeepsTheUnitAxesThatAreNotNamed) {
  const Tensor input = coded(INT8, {1, 2, 1, 1}, {-128, 127}, 0.5, 3);
  const auto shaped = [](Shape shape) {
    return coded(INT8, std::move(shape), {-128, 127}, 0.5, 3);
  };
  expect_outputs(squeeze({0}), {input}, {shaped({2, 1, 1})});
  // Each counts in the input's axes, not in what the one before it left.
  expect_outputs(squeeze({0, 2}), {input}, {shaped({2, 1})});
  expect_outputs(squeeze({-1, -2}), {input}, {shaped({1, 2})});
  // Of four axes, -2 is axis 2 again, so only one goes.
  expect_outputs(squeeze({2, -2, 2}), {input}, {shaped({1, 2, 1})});
}

TEST_P(NamedCase, SqueezeMovesBoolsAndWideIntegers) {
  expect_outputs(squeeze({1}), {whole(BOOL, {3, 1}, {1, 0, 1})}, {whole(BOOL, {3}, {1, 0, 1})});
  // No double holds either.
  const Buffer wide = Buffer::copy_of(std::array<int64_t, 2>{INT64_MAX, -(int64_t{1} << 53) - 1});
  expect_outputs(squeeze({0}), {{.type = INT64, .shape = {1, 2}, .data = wide}},
                 {{.type = INT64, .shape = {2}, .data = wide}});
}

TEST_P(NamedCase, SqueezeRefusesAnAxisThatIsNoUnitAxis) {
  const Tensor input = real({1, 2}, {1, 2});
  expect_refusal(squeeze({1}), {input}, {real({1}, {})}, "extent of 2");
  expect_refusal(squeeze({2}), {input}, {real({2}, {})}, "out of range");
  expect_refusal(squeeze({-3}), {input}, {real({2}, {})}, "out of range");
  expect_refusal(squeeze({0}), {input}, {real({1, 2}, {})}, "shape");
}

TEST_P(NamedCase, ExpandDimsCountsItsAxisInTheOutput) {
  const Tensor input = real({2}, {1, 2});
  expect_outputs({OpCode::EXPAND_DIMS}, {input, indices({-1})}, {real({2, 1}, {1, 2})});
  expect_outputs({OpCode::EXPAND_DIMS}, {input, constant(whole(INT64, {}, {-2}))},
                 {real({1, 2}, {1, 2})});
  expect_refusal({OpCode::EXPAND_DIMS}, {input, indices({2})}, {real({2, 1}, {})}, "out of range");
}

}  // namespace
}  // namespace litecheck::cases
