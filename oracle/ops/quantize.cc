#include <cfloat>
#include <ranges>
#include <utility>

#include "oracle/bounds.h"
#include "oracle/coded_weights.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// QUANTIZE and DEQUANTIZE. Here alone, int32 holds quantized codes.
namespace litecheck::oracle::quantize_ops {
namespace {

using enum DataType;

Status require_side(const Tensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  LITECHECK_REQUIRE(tensor.type == FLOAT32 || quantization.scales.size() <= 1,
                    "{}conversions by channel", kNotJudged);
  if (tensor.type != INT16 && tensor.type != INT32)
    return require_activation(tensor, kFloatAndQuantized);
  LITECHECK_REQUIRE(tensor.type == INT32 || tensor.is_quantized(), "{}int16 without a scale",
                    kNotJudged);
  LITECHECK_REQUIRE(tensor.type == INT16 || tensor.zero_point() == 0, "{}int32 with a zero point",
                    kNotJudged);
  // SOFTMAX gives int16 with a zero point.
  LITECHECK_REQUIRE(quantization.scales.size() == 1 && quantization.zero_points.size() == 1 &&
                        tensor.scale() > 0 && tensor.scale() <= FLT_MAX &&
                        std::in_range<int16_t>(tensor.zero_point()),
                    "a wide operand lacks a positive scale, or a zero point that it can hold");
  return {};
}

template <bool kGivesFloat>
Result<Inferred> check_conversion(const Node& node) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(kGivesFloat && is_int4_or_by_channel(input) ? require_coded(input)
                                                            : require_side(input));
  LITECHECK_TRY(require_side(node.output()));
  LITECHECK_REQUIRE(kGivesFloat == is_float(node.output().type), "the output has the wrong type");
  return Inferred{{node.input(0).shape}};
}

RealOutputs evaluate_conversion(const Node& node) {
  const Tensor& input = node.input(0);
  if (!is_int4_or_by_channel(input)) return only({real_values(input)});
  // The zero point's share of the bound below, by channel.
  std::vector<double> errors = element_offsets(input);
  for (double& error : errors) error *= 2 * kFloatUlp;
  return only({dequantized(input), std::move(errors)});
}

// One product; or the code and the zero point are each scaled first, and then subtracted.
Allowance allow_dequantize(const Node& node, size_t /*output*/) {
  const Tensor& input = node.input(0);
  if (is_int4_or_by_channel(input)) return {.relative = 2 * kFloatUlp};
  return {{2 * kFloatUlp * std::abs(origin_of(input)) * step_of(input)}, 2 * kFloatUlp};
}

Allowance allow_quantize(const Node& node, size_t /*output*/) {
  const Tensor& input = node.input(0);
  const double multiplier = step_of(input) / step_of(node.output());
  // From float: a division, or a reciprocal and a product.
  Allowance allowance = input.type == FLOAT32 ? Allowance{{kHalfStep}, kMultiplierError}
                                              : requantized(std::array{multiplier});
  // Within one 8-bit type, XNNPACK rounds the mantissa to 15 bits so that it fits a 16-bit lane. It
  // is at least 2^14, so it is off by up to 2^-15 of itself.
  if (input.type == node.output().type && element_size(input.type) == 1)
    allowance.relative += 0x1p-15;
  allowance.standing.extreme_if(largest_magnitude(scaled_values(input, multiplier)) >= 0x1p30,
                                "a result of 2^30 steps or more");
  return allowance;
}

// In either direction the value, the scale, their product and the step by the zero point each round
// once, on a size of at most |value| + |zero point|. The scale and its reciprocal must fit float16.
double half_error(double size, double offset, double step) {
  const bool fits = step >= kFloat16.flush && 1 / step >= kFloat16.flush;
  return fits && size / step < kFloat16.largest
             ? 4.01 * kFloat16.ulp * (size + offset) + kFloat16.flush
             : kInfinity;
}

std::vector<double> half_errors(const Node& node) {
  const Tensor& coded = node.input(0).is_quantized() ? node.input(0) : node.output();
  if (is_int4_or_by_channel(coded)) {
    return {std::from_range,
            std::views::zip_transform(half_error, magnitudes(dequantized(coded)),
                                      element_offsets(coded), element_scales(coded))};
  }
  const double step = step_of(coded);
  std::vector<double> errors = magnitudes(real_values(node.input(0)));
  for (double& size : errors) size = half_error(size, std::abs(origin_of(coded)) * step, step);
  return errors;
}

std::vector<Requantization> quantize_steps(RoundingRule /*rule*/, const Node& node,
                                           std::span<const double> results) {
  return steps_behind(results, node.input(0).scale(), std::array{1.0F}, node.output().scale());
}

}  // namespace

std::vector<Rule> rows() {
  return {
      {OpCode::QUANTIZE,
       kOneInput,
       kArithmeticTypes,
       check_conversion<false>,
       evaluate_conversion,
       allow_quantize,
       {},
       half_errors,
       {kArithmeticTypes - kFloatOnly, quantize_steps}},
      {OpCode::DEQUANTIZE,
       kOneInput,
       kQuantizedTypes | TypeSet{INT4},
       check_conversion<true>,
       evaluate_conversion,
       allow_dequantize,
       {},
       half_errors},
  };
}

}  // namespace litecheck::oracle::quantize_ops
