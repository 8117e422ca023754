#include <algorithm>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// The ops that change an element's sign.
namespace litecheck::oracle::sign_ops {
namespace {

using enum DataType;

RealOutputs evaluate_neg(const Node& node) {
  const Tensor& input = node.input(0);
  if (input.type != INT64) return only({scaled_values(input, -step_of(input))});
  return only({.values = {},
               .stored = Buffer::make<int64_t>(input.count(), [&](std::span<int64_t> results) {
                 std::ranges::transform(
                     input.data.as<int64_t>(), results.begin(),
                     [](int64_t value) { return value == INT64_MIN ? value : -value; });
               })});
}

// Negation rounds nothing, so what is left is a flushed denormal or the change of quantization.
Allowance allow_neg(const Node& node, size_t /*output*/) {
  const Tensor& input = node.input(0);
  Allowance allowance;
  if (input.type == FLOAT32) allowance.absolute = {kFloatFlush};
  if (input.is_quantized()) {
    allowance = requantized(std::array{step_of(input) / step_of(node.output())});
    allowance.standing.edge_if(true, "a quantized NEG, which converters leave in float");
  }
  // That of int32 is past the largest result, and so extreme already.
  allowance.standing.extreme_if(
      input.type == INT64 && std::ranges::contains(input.data.as<int64_t>(), INT64_MIN),
      "the lowest int64, whose negative overflows");
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  return {{OpCode::NEG, kOneInput, kNumericTypes - TypeSet{UINT8, BOOL}, check_elementwise,
           evaluate_neg, allow_neg, kTakesAnyFloat}};
}

}  // namespace litecheck::oracle::sign_ops
