#include "oracle/ops/conv.h"

#include "oracle/validity.h"
#include "oracle/weighted.h"

namespace litecheck::oracle {
namespace {

using Values = std::vector<double>;

bool is_transposed(const Node& node) { return node.code() == OpCode::TRANSPOSE_CONV; }
bool is_depthwise(const Node& node) { return node.code() == OpCode::DEPTHWISE_CONV_2D; }

// TRANSPOSE_CONV takes its output's shape first, then the filter, the input and the bias.
WeightedSum sum_of(const Node& node, Activation activation) {
  const Shape& filter = node.input(1).shape;
  const size_t bias = is_transposed(node) ? 3 : 2;
  return {node.input(is_transposed(node) ? 2 : 0),
          node.input(1),
          node.has_input(bias) ? &node.input(bias) : nullptr,
          node.output(),
          static_cast<double>(filter[1]) * filter[2] * (is_depthwise(node) ? 1 : filter[3]),
          activation};
}

// A shape that is only known at run time is taken from the file.
Shape asked_shape(const Node& node) {
  const auto asked = node.input(0).data.as<int32_t>();
  return node.input(0).is_constant ? Shape(asked.begin(), asked.end()) : node.output().shape;
}

template <typename Options>
ConvGeometry geometry_with(const Node& node, const Shape& image, int32_t dilation_h,
                           int32_t dilation_w, const Options& options) {
  const Shape& filter = node.input(1).shape;
  return {image,
          {{image[1], filter[1], options.stride_h, dilation_h, options.padding},
           {image[2], filter[2], options.stride_w, dilation_w, options.padding}},
          options.activation};
}

Status require_operands(const Node& node) {
  LITECHECK_TRY(
      require_arity(node, {.inputs = is_transposed(node) ? 3U : 2U, .optional_inputs = 1}));
  const bool has_options =
      is_transposed(node)  ? node.options<schema::TransposeConvOptionsT>() != nullptr
      : is_depthwise(node) ? node.options<schema::DepthwiseOptionsT>() != nullptr
                           : node.options<schema::ConvOptionsT>() != nullptr;
  LITECHECK_REQUIRE(has_options, "there is no options table");
  LITECHECK_REQUIRE(
      node.input(is_transposed(node) ? 2 : 0).rank() == 4 && node.input(1).rank() == 4,
      "an operand is not of rank 4");
  if (!is_transposed(node)) return {};
  LITECHECK_REQUIRE(node.input(0).type == DataType::INT32 && node.input(0).shape == Shape{4},
                    "the shape operand is not four int32s");
  const Shape asked = asked_shape(node);
  LITECHECK_REQUIRE(asked.size() == 4 && std::ranges::min(asked) > 0,
                    "the output would not be an image");
  return {};
}

Result<Signature> check_conv(const Node& node) {
  LITECHECK_TRY(require_operands(node));
  const auto [image, slides, activation] = conv_geometry(node);
  const WeightedSum sum = sum_of(node, activation);
  LITECHECK_TRY(require_weighted(sum, is_depthwise(node) ? 3 : 0));
  const Shape& filter = sum.weights.shape;
  const Result<Shape> shape =
      require_slides(image, slides, filter[node.code() == OpCode::CONV_2D ? 0 : 3]);
  LITECHECK_TRY(shape);
  if (is_transposed(node)) {
    LITECHECK_REQUIRE(*shape == sum.input.shape && image[3] == filter[0],
                      "convolving the output would not give the input's shape");
    return Signature{{image}, sum.terms};
  }
  if (is_depthwise(node)) {
    LITECHECK_REQUIRE(filter[0] == 1 && filter[3] % image[3] == 0,
                      "the filter is not [1,H,W,a multiple of the input's channels]");
    LITECHECK_REQUIRE(sum.input.type != DataType::INT16 || sum.bias == nullptr ||
                          sum.bias->type != DataType::INT32,
                      "{}an int32 bias in depthwise 16x8", kNotJudged);
  } else {
    LITECHECK_REQUIRE(image[3] % filter[3] == 0 && filter[0] % (image[3] / filter[3]) == 0,
                      "the channels do not divide into groups");
  }
  return Signature{{*shape}, sum.terms};
}

// Output channel c reads input channel c / depth multiplier.
void accumulate_depthwise(const Node& node, const Values& input, const Values& filter,
                          Values& sums) {
  const ConvGeometry geometry = conv_geometry(node);
  const auto sources = static_cast<size_t>(geometry.image[3]);
  const auto channels = static_cast<size_t>(node.output().shape[3]);
  const size_t copies = channels / sources;
  for_each_contact(geometry.image[0], geometry.slides, [&](size_t pixel, Contact contact) {
    double* sum = &sums[pixel * channels];
    const double* values = &input[contact.pixel * sources];
    const double* weights = &filter[contact.tap * channels];
    for (size_t copy = 0; copy < copies; ++copy) {
      for (size_t i = 0; i < sources; ++i)
        sum[i * copies + copy] += values[i] * weights[i * copies + copy];
    }
  });
}

// Each group of output channels reads its own run of input channels. Transposed, values flow from
// the window's position to the pixels under it.
void accumulate_conv(const Node& node, const Values& input, const Values& filter, Values& sums) {
  const ConvGeometry geometry = conv_geometry(node);
  const bool flows_back = is_transposed(node);
  const auto sources = static_cast<size_t>(node.input(flows_back ? 2 : 0).shape[3]);
  const auto depth = static_cast<size_t>(node.input(1).shape[3]);
  const auto channels = static_cast<size_t>(node.output().shape[3]);
  const size_t groups = sources / depth;
  const size_t width = channels / groups;
  const Values weights = transposed(filter, channels);
  for_each_contact(geometry.image[0], geometry.slides, [&](size_t position, Contact contact) {
    const double* values = &input[(flows_back ? position : contact.pixel) * sources];
    double* sum = &sums[(flows_back ? contact.pixel : position) * channels];
    for (size_t group = 0; group < groups; ++group) {
      for (size_t i = 0; i < depth; ++i) {
        add_scaled(sum + group * width, values[group * depth + i],
                   &weights[(contact.tap * depth + i) * channels + group * width], width);
      }
    }
  });
}

RealOutputs evaluate_conv(const Node& node) {
  return evaluate_weighted(
      sum_of(node, Activation::NONE),
      std::bind_front(is_depthwise(node) ? accumulate_depthwise : accumulate_conv, node));
}

Allowance allow_conv(const Node& node) {
  const ConvGeometry geometry = conv_geometry(node);
  const WeightedSum sum = sum_of(node, geometry.activation);
  Allowance allowance = allow_weighted(sum);
  allowance.always_saturates = sum.input.type == DataType::INT16 && node.code() == OpCode::CONV_2D;
  rate_slides(geometry.slides, allowance.standing);
  allowance.standing.edge_if(sum.bias == nullptr && !is_transposed(node), "no bias");
  allowance.standing.extreme_if(
      is_transposed(node) && !std::ranges::equal(node.input(0).data.as<int32_t>(), geometry.image),
      "a shape operand that differs from the stored shape");
  return allowance;
}

}  // namespace

ConvGeometry conv_geometry(const Node& node) {
  if (is_transposed(node))
    return geometry_with(node, asked_shape(node), 1, 1,
                         *node.options<schema::TransposeConvOptionsT>());
  const auto dilated = [&](const auto* options) {
    return geometry_with(node, node.input(0).shape, options->dilation_h, options->dilation_w,
                         *options);
  };
  return is_depthwise(node) ? dilated(node.options<schema::DepthwiseOptionsT>())
                            : dilated(node.options<schema::ConvOptionsT>());
}

Rule conv_rule(OpCode code) {
  const Traits::Weights weights{code == OpCode::DEPTHWISE_CONV_2D ? 3 : 0,
                                code == OpCode::TRANSPOSE_CONV ? 3U : 2U};
  return {code, check_conv, evaluate_conv, allow_conv, {weights}};
}

}  // namespace litecheck::oracle
