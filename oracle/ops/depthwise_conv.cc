#include <cmath>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"
#include "oracle/window.h"

namespace litecheck::oracle {
namespace {

const schema::DepthwiseOptionsT& options_of(const Node& node) {
  return *node.options<schema::DepthwiseOptionsT>();
}

Slides slides_of(const Node& node) {
  const auto& options = options_of(node);
  const Shape& input = node.input(0).shape;
  const Shape& filter = node.input(1).shape;
  return {{input[1], filter[1], options.stride_h, options.dilation_h, options.padding},
          {input[2], filter[2], options.stride_w, options.dilation_w, options.padding}};
}

double taps_of(const Node& node) {
  return static_cast<double>(node.input(1).shape[1]) * node.input(1).shape[2];
}

Result<Signature> check_depthwise(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 2, .optional_inputs = 1}));
  LITECHECK_REQUIRE(node.options<schema::DepthwiseOptionsT>(), "there is no options table");
  const Tensor& input = node.input(0);
  const Tensor& filter = node.input(1);
  LITECHECK_REQUIRE(input.rank() == 4 && filter.rank() == 4, "an operand is not of rank 4");
  LITECHECK_REQUIRE(filter.shape[0] == 1, "the filter's first extent is not 1");
  LITECHECK_TRY(require_activation(input, kFloatAndQuantized));
  LITECHECK_TRY(require_weights(filter, input.type, 3));
  LITECHECK_TRY(require_activation(node.output(), {input.type}));
  LITECHECK_TRY(require_clamp(options_of(node).activation));
  const int32_t channels = filter.shape[3];
  if (node.has_input(2)) {
    LITECHECK_REQUIRE(input.type != DataType::INT16 || node.input(2).type != DataType::INT32,
                      "{}an int32 bias in 16x8", kNotJudged);
    const DataType integer = input.type == DataType::INT16 ? DataType::INT64 : DataType::INT32;
    LITECHECK_TRY(
        require_bias(node.input(2), {is_quantized(input.type) ? integer : input.type}, channels));
  }
  const Result<Shape> shape = require_slides(input.shape, slides_of(node), channels);
  LITECHECK_TRY(shape);
  LITECHECK_REQUIRE(channels % input.shape[3] == 0,
                    "the filter's channels are not a multiple of the input's");
  return Signature{{*shape}, taps_of(node)};
}

// Output channel c reads input channel c / depth multiplier.
std::vector<double> convolve(const Node& node, const std::vector<double>& input,
                             const std::vector<double>& filter, const std::vector<double>& bias) {
  const auto input_channels = static_cast<size_t>(node.input(0).shape[3]);
  const size_t channels = bias.size();
  const size_t copies = channels / input_channels;
  const size_t count = node.output().count();
  std::vector<double> sums;
  sums.reserve(count);
  while (sums.size() < count) sums.insert(sums.end(), bias.begin(), bias.end());
  for_each_contact(node.input(0).shape[0], slides_of(node), [&](size_t pixel, Contact contact) {
    double* sum = &sums[pixel * channels];
    const double* values = &input[contact.pixel * input_channels];
    const double* weights = &filter[contact.tap * channels];
    for (size_t copy = 0; copy < copies; ++copy) {
      for (size_t i = 0; i < input_channels; ++i) {
        sum[i * copies + copy] += values[i] * weights[i * copies + copy];
      }
    }
  });
  return sums;
}

RealOutputs evaluate_depthwise(const Node& node) {
  // In steps, where float64 sums of integers are exact. The scales are applied last.
  const std::vector<double> input = scaled_values(node.input(0), 1);
  const std::vector<double> filter = scaled_values(node.input(1), 1);
  const auto channels = static_cast<size_t>(node.input(1).shape[3]);
  const std::vector<double> bias =
      node.has_input(2) ? scaled_values(node.input(2), 1) : std::vector<double>(channels);
  RealOutput result{convolve(node, input, filter, bias)};

  if (node.output().type == DataType::FLOAT32) {
    result.errors = convolve(node, magnitudes(input), magnitudes(filter), magnitudes(bias));
    // A flushed operand loses its whole product with the other one.
    const double flush = kFloatFlush * (2 + largest_magnitude(input) + largest_magnitude(filter));
    const double terms = taps_of(node) + 1;
    for (double& error : result.errors) error = float_sum_error(error, terms, flush);
    return only(std::move(result));
  }
  const std::vector<float>& filter_scales = node.input(1).quantization.scales;
  const double input_scale = step_of(node.input(0));
  for (size_t row = 0; row < result.values.size(); row += filter_scales.size()) {
    for (size_t i = 0; i < filter_scales.size(); ++i) {
      result.values[row + i] *= input_scale * filter_scales[i];
    }
  }
  return only(std::move(result));
}

Allowance allow_depthwise(const Node& node) {
  Allowance allowance =
      weighted_sum_allowance({.input = node.input(0),
                              .weights = node.input(1),
                              .bias = node.has_input(2) ? &node.input(2) : nullptr,
                              .output = node.output(),
                              .terms = taps_of(node)});
  allowance.activation = options_of(node).activation;
  rate_slides(slides_of(node), allowance.standing);
  allowance.standing.edge_if(!node.has_input(2), "no bias");
  return allowance;
}

}  // namespace

Rule depthwise_conv_rule() {
  return {OpCode::DEPTHWISE_CONV_2D, check_depthwise, evaluate_depthwise, allow_depthwise};
}

}  // namespace litecheck::oracle
