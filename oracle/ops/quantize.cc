#include <cfloat>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// QUANTIZE and DEQUANTIZE. Here alone, int32 holds quantized codes.
namespace litecheck::oracle {
namespace {

using enum DataType;

double scale_of(const Tensor& tensor) { return tensor.type == FLOAT32 ? 1.0 : tensor.scale(); }

Status require_side(const Tensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  LITECHECK_REQUIRE(tensor.type == FLOAT32 || quantization.scales.size() <= 1,
                    "{}conversions by channel", kNotJudged);
  LITECHECK_REQUIRE(tensor.type == UINT8 || tensor.type == INT8 || tensor.type == FLOAT32 ||
                        tensor.zero_point() == 0,
                    "{}a wide type with a zero point", kNotJudged);
  if (tensor.type != INT32) return require_activation(tensor, kFloatAndQuantized);
  LITECHECK_REQUIRE(quantization.scales.size() == 1 && quantization.zero_points.size() == 1 &&
                        tensor.scale() > 0 && tensor.scale() <= FLT_MAX,
                    "an int32 operand lacks a positive scale or a zero point");
  return {};
}

Result<Signature> check_quantize(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 1}));
  LITECHECK_TRY(require_side(node.input(0)));
  LITECHECK_TRY(require_side(node.output()));
  const bool dequantizes = node.code() == OpCode::DEQUANTIZE;
  LITECHECK_REQUIRE(dequantizes == (node.output().type == FLOAT32),
                    "the output has the wrong type");
  if (dequantizes) LITECHECK_TRY(require_activation(node.input(0), {UINT8, INT8, INT16}));
  return Signature{{node.input(0).shape}};
}

RealOutputs evaluate_quantize(const Node& node) {
  // Elsewhere an int32 output has steps of 1, so its scale is divided out here.
  const double unit = node.output().type == INT32 ? scale_of(node.output()) : 1;
  return only({scaled_values(node.input(0), scale_of(node.input(0)) / unit)});
}

Allowance allow_quantize(const Node& node) {
  const Tensor& input = node.input(0);
  const double multiplier = scale_of(input) / scale_of(node.output());
  // One product; or the code and the zero point are each scaled first, and then subtracted.
  if (node.output().type == FLOAT32)
    return {{2 * kFloatUlp * std::abs(origin_of(input)) * multiplier}, 2 * kFloatUlp};
  // A division, or a reciprocal and a product.
  Allowance allowance = input.type == FLOAT32 ? Allowance{{kHalfStep}, kMultiplierError}
                                              : requantized(std::array{multiplier});
  allowance.standing.extreme_if(largest_magnitude(scaled_values(input, multiplier)) >= 0x1p30,
                                "a result of 2^30 steps or more");
  for (const Tensor* tensor : {&input, &node.output()}) {
    allowance.standing.extreme_if(scale_of(*tensor) < 0x1p-60 || scale_of(*tensor) > 0x1p60,
                                  "a scale outside 2^-60..2^60");
  }
  return allowance;
}

}  // namespace

Rule quantize_rule(OpCode code) {
  return {code, check_quantize, evaluate_quantize, allow_quantize};
}

}  // namespace litecheck::oracle
