#include <algorithm>

#include "oracle/bounds.h"
#include "oracle/integers.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// The ops that change an element's sign.
namespace litecheck::oracle::sign_ops {
namespace {

using enum DataType;

// LiteRT also takes int16 without a scale.
Result<Inferred> check_abs(const Node& node) {
  if (node.input(0).type != INT16 || node.input(0).is_quantized()) return check_elementwise(node);
  LITECHECK_TRY(require_plain(node.output(), INT16));
  return Inferred{{node.input(0).shape}};
}

RealOutputs evaluate_sign(const Node& node) {
  const Tensor& input = node.input(0);
  const bool is_abs = node.code() == OpCode::ABS;
  if (!is_plain_integer(input))
    return only({is_abs ? magnitudes(real_values(input)) : scaled_values(input, -step_of(input))});
  std::vector<Int128> values = whole_values(input);
  for (Int128& value : values) value = is_abs ? magnitude(value) : -value;
  return only(exact_integers(input.type, values));
}

// A change of sign rounds nothing, so what is left is a flushed denormal or the change of
// quantization.
Allowance allow_sign(const Node& node, size_t /*output*/) {
  const Tensor& input = node.input(0);
  if (!input.is_quantized()) return {{is_float(input.type) ? kFloatFlush : 0}};
  Allowance allowance = requantized(std::array{step_of(input) / step_of(node.output())});
  allowance.standing.edge_if(node.code() == OpCode::NEG,
                             "a quantized NEG, which converters leave in float");
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  constexpr TypeSet kSigned{FLOAT32, INT8, INT16, INT32};
  return {
      {OpCode::NEG, kOneInput, kSigned | TypeSet{INT64}, check_elementwise, evaluate_sign,
       allow_sign, kTakesAnyFloat},
      {OpCode::ABS, kOneInput, kSigned, check_abs, evaluate_sign, allow_sign, kTakesAnyFloat},
  };
}

}  // namespace litecheck::oracle::sign_ops
