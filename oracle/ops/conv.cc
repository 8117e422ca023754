#include "oracle/ops/conv.h"

#include "model/transpose_bias.h"
#include "model/vectorized.h"
#include "oracle/channel_slices.h"
#include "oracle/validity.h"
#include "oracle/values.h"
#include "oracle/weighted.h"
#include "oracle/winograd.h"

namespace litecheck::oracle::conv_ops {
namespace {

using Values = std::vector<double>;

bool has_shape_operand(const Node& node) { return node.code() == OpCode::TRANSPOSE_CONV; }
bool is_mediapipes(const Node& node) { return node.code() == OpCode::Convolution2DTransposeBias; }
bool is_depthwise(const Node& node) { return node.code() == OpCode::DEPTHWISE_CONV_2D; }

// TRANSPOSE_CONV takes its output's shape first, then the filter, the input and the bias.
const Tensor& input_of(const Node& node) { return node.input(has_shape_operand(node) ? 2 : 0); }

int64_t image_size(const Tensor& input) { return element_count(std::span(input.shape).subspan(1)); }

// Hybrid kernels have a grid for each image. No option says of which kind.
WeightedSum sum_of(const Node& node, Activation activation) {
  const Shape& filter = node.input(1).shape;
  return {input_of(node),
          node.input(1),
          node.optional_input(has_shape_operand(node) ? 3 : 2),
          node.output(),
          static_cast<double>(filter[1]) * filter[2] * (is_depthwise(node) ? 1 : filter[3]),
          activation,
          is_depthwise(node) ? 3 : 0,
          {.length = static_cast<size_t>(image_size(input_of(node)))}};
}

// Until it is fed, a shape that comes at run time is taken to be the stored one.
Shape asked_shape(const Node& node) {
  const auto asked = node.input(0).data.as<int32_t>();
  return node.input(0).has_data() ? Shape(asked.begin(), asked.end()) : node.output().shape;
}

// MediaPipe pads as a convolution over an image of the input's size would. Strides are positive.
Result<Shape> implied_image(const Node& node, const schema::TransposeConvOptionsT& options) {
  const Shape& input = node.input(0).shape;
  const Shape& filter = node.input(1).shape;
  const auto extent = [&](size_t axis, int64_t stride) {
    const Slide over_input{input[axis], filter[axis], stride, 1, Padding::SAME};
    const int64_t covered = (input[axis] - 1) * stride + filter[axis];
    const int64_t overhang = options.padding == Padding::SAME ? over_input.overhang() : 0;
    return covered - std::max<int64_t>(overhang, 0);
  };
  return require_extents(
      {input[0], extent(1, options.stride_h), extent(2, options.stride_w), filter[0]});
}

template <typename Options>
ConvGeometry geometry_with(const Node& node, const Shape& image, int32_t dilation_h,
                           int32_t dilation_w, const Options& options) {
  const Shape& filter = node.input(1).shape;
  return {image,
          {{image[1], filter[1], options.stride_h, dilation_h, options.padding},
           {image[2], filter[2], options.stride_w, dilation_w, options.padding}},
          options.fused_activation_function};
}

// Only the batch may be empty.
template <typename Options>
Result<WeightedSum> require_sum(const Node& node, const Options* options) {
  LITECHECK_REQUIRE(options != nullptr, "there is no options table");
  LITECHECK_REQUIRE(input_of(node).rank() == 4 && node.input(1).rank() == 4,
                    "an operand is not of rank 4");
  const WeightedSum sum = sum_of(node, options->fused_activation_function);
  LITECHECK_TRY(require_weighted(node.code(), sum, sum.input.type));
  LITECHECK_TRY(require_elements(sum.weights));
  if (image_size(sum.input) == 0) LITECHECK_TRY(require_elements(sum.input));
  return sum;
}

Result<Inferred> infer_forward(const Node& node, const WeightedSum& sum) {
  const Shape& input = sum.input.shape;
  Result<Shape> shape =
      require_slides({1, input[1], input[2], input[3]}, conv_geometry(node).slides,
                     sum.weights.shape[static_cast<size_t>(sum.channel_axis)]);
  LITECHECK_TRY(shape);
  shape->front() = input[0];
  return Inferred{{*shape}, sum.terms};
}

Result<Inferred> check_conv(const Node& node) {
  const Result<WeightedSum> sum = require_sum(node, node.options<schema::Conv2DOptionsT>());
  LITECHECK_TRY(sum);
  const Shape& filter = sum->weights.shape;
  const int32_t depth = sum->input.shape[3];
  LITECHECK_REQUIRE(depth % filter[3] == 0 && filter[0] % (depth / filter[3]) == 0,
                    "the channels do not divide into groups");
  return infer_forward(node, *sum);
}

Result<Inferred> check_depthwise(const Node& node) {
  const Result<WeightedSum> sum =
      require_sum(node, node.options<schema::DepthwiseConv2DOptionsT>());
  LITECHECK_TRY(sum);
  const Shape& filter = sum->weights.shape;
  LITECHECK_REQUIRE(filter[0] == 1 && filter[3] % sum->input.shape[3] == 0,
                    "the filter is not [1,H,W,a multiple of the input's channels]");
  if (sum->bias != nullptr) {
    LITECHECK_REQUIRE(sum->bias->rank() == 1, "{}a depthwise bias that is not a vector",
                      kNotJudged);
    LITECHECK_REQUIRE(sum->input.type != DataType::INT16 || sum->bias->type != DataType::INT32,
                      "{}an int32 bias in depthwise 16x8", kNotJudged);
  }
  return infer_forward(node, *sum);
}

Result<Inferred> check_transposed(const Node& node) {
  const Result<WeightedSum> sum = require_sum(node, node.options<schema::TransposeConvOptionsT>());
  LITECHECK_TRY(sum);
  LITECHECK_TRY(require_elements(sum->input));
  LITECHECK_REQUIRE(node.input(0).type == DataType::INT32 && node.input(0).shape == Shape{4},
                    "the shape operand is not four int32s");
  const Shape& filter = sum->weights.shape;
  const Shape& input = sum->input.shape;
  LITECHECK_REQUIRE(input[3] == filter[3], "the filter and the input differ in depth");
  // Only a constant is known to be what the model's author meant.
  const std::string_view leniency = node.input(0).is_constant ? "" : kNotJudged;
  const Shape image = asked_shape(node);
  LITECHECK_REQUIRE(image.size() == 4 && std::ranges::min(image) > 0 && image[0] == input[0] &&
                        image[3] == filter[0],
                    "{}an output shape without the input's batches and the filter's channels",
                    leniency);
  // The runtimes scatter into an image of any height and width, and drop what falls outside it.
  const Slides slides = conv_geometry(node).slides;
  const auto fits = [](const Slide& slide) {
    return slide.padding != Padding::VALID || slide.filter <= slide.input;
  };
  const Result<Shape> shape = require_slides(image, slides, filter[3]);
  if (fits(slides.height) && fits(slides.width)) LITECHECK_TRY(shape);
  LITECHECK_REQUIRE(shape == input,
                    "{}an output whose convolution would not give the input's shape", kNotJudged);
  return Inferred{{image}, sum->terms};
}

Result<Inferred> check_transpose_bias(const Node& node) {
  const auto options = read_transpose_bias_options(node.custom_options());
  LITECHECK_REQUIRE(options, "{}options other than a padding and two strides", kNotJudged);
  LITECHECK_REQUIRE(!has_narrow_weights(node.input(0), node.input(1)), "{}this op with {} weights",
                    kNotJudged, type_name(node.input(1).type));
  const Result<WeightedSum> sum = require_sum(node, &*options);
  LITECHECK_TRY(sum);
  LITECHECK_TRY(require_elements(sum->input));
  LITECHECK_REQUIRE(sum->input.shape[3] == sum->weights.shape[3],
                    "the filter and the input differ in depth");
  LITECHECK_REQUIRE(options->stride_h >= 1 && options->stride_w >= 1, "a stride is below 1");
  const Result<Shape> image = implied_image(node, *options);
  LITECHECK_TRY(image);
  // XNNPACK goes by the stored shape.
  const Shape& stored = node.output().shape;
  const bool is_other_image =
      stored != *image && stored.size() == 4 && node.output().open_axes == 0 &&
      require_slides(stored, geometry_with(node, stored, 1, 1, *options).slides,
                     sum->input.shape[3]) == sum->input.shape;
  LITECHECK_REQUIRE(!is_other_image, "{}an output of another height or width than MediaPipe's",
                    kNotJudged);
  return Inferred{{*image}, sum->terms};
}

// Output channel c reads input channel c / depth multiplier.
LITECHECK_VECTORIZED void accumulate_depthwise(const Node& node, const Values& input,
                                               const Values& filter, Values& sums) {
  const ConvGeometry geometry = conv_geometry(node);
  const auto sources = static_cast<size_t>(geometry.image[3]);
  const auto channels = static_cast<size_t>(node.output().shape[3]);
  const size_t copies = channels / sources;
  for_each_contact(geometry.image[0], geometry.slides, [&](size_t pixel, Contact contact) {
    double* sum = &sums[pixel * channels];
    const double* values = &input[contact.pixel * sources];
    const double* weights = &filter[contact.tap * channels];
    if (copies == 1) {
#pragma omp simd
      for (size_t i = 0; i < channels; ++i) sum[i] += values[i] * weights[i];
      return;
    }
    for (size_t i = 0; i < sources; ++i)
      add_scaled(sum + i * copies, values[i], weights + i * copies, copies);
  });
}

// Each group of output channels reads its own run of input channels. Transposed, values flow from
// the window's position to the pixels under it.
LITECHECK_VECTORIZED void accumulate_conv(const Node& node, const Values& input,
                                          const Values& filter, Values& sums) {
  const ConvGeometry geometry = conv_geometry(node);
  const bool flows_back = has_shape_operand(node) || is_mediapipes(node);
  const auto sources = static_cast<size_t>(input_of(node).shape[3]);
  const auto depth = static_cast<size_t>(node.input(1).shape[3]);
  const auto channels = static_cast<size_t>(node.output().shape[3]);
  const size_t groups = sources / depth;
  const size_t width = channels / groups;
  const Values weights = transposed(filter, channels);
  for_each_contact(geometry.image[0], geometry.slides, [&](size_t position, Contact contact) {
    const double* values = &input[(flows_back ? position : contact.pixel) * sources];
    double* sum = &sums[(flows_back ? contact.pixel : position) * channels];
    for (size_t group = 0; group < groups; ++group) {
      add_combination(sum + group * width, {values + group * depth, depth},
                      &weights[contact.tap * depth * channels + group * width], channels, width);
    }
  });
}

template <auto Accumulator>
RealOutputs evaluate_direct(const Node& node) {
  return only(
      evaluate_weighted(sum_of(node, Activation::NONE), std::bind_front(Accumulator, node)));
}

RealOutputs evaluate_conv(const Node& node) {
  constexpr auto kDirect = evaluate_direct<accumulate_conv>;
  const bool has_groups = node.input(0).shape[3] != node.input(1).shape[3];
  RealOutputs outputs = has_groups ? kDirect(node) : evaluate_in_slices(node, kDirect);
  const WeightedSum sum = sum_of(node, Activation::NONE);
  const Slides slides = conv_geometry(node).slides;
  if (suits_winograd(sum, slides)) add_winograd_errors(sum, slides, outputs[0].errors);
  return outputs;
}

template <auto Accumulator>
Values half_errors(const Node& node) {
  return weighted_errors(kFloat16, sum_of(node, Activation::NONE),
                         std::bind_front(Accumulator, node));
}

Allowance allow_sliding(const WeightedSum& sum, const Slides& slides) {
  Allowance allowance = allow_weighted(sum);
  rate_slides(slides, allowance.standing);
  allowance.standing.extreme_if(has_nan(sum.weights),
                                "a NaN weight, which may meet padding or not");
  return allowance;
}

Allowance allow_conv(const Node& node, size_t /*output*/) {
  const ConvGeometry geometry = conv_geometry(node);
  const WeightedSum sum = sum_of(node, geometry.activation);
  Allowance allowance = allow_sliding(sum, geometry.slides);
  allowance.always_saturates = sum.input.type == DataType::INT16;
  allowance.standing.edge_if(sum.bias == nullptr, "no bias");
  allowance.standing.extreme_if(suits_winograd(sum, geometry.slides) && has_nan(sum.input),
                                "a NaN input, which may spread over a Winograd tile");
  return allowance;
}

Allowance allow_depthwise(const Node& node, size_t /*output*/) {
  const ConvGeometry geometry = conv_geometry(node);
  const WeightedSum sum = sum_of(node, geometry.activation);
  Allowance allowance = allow_sliding(sum, geometry.slides);
  allowance.standing.edge_if(sum.bias == nullptr, "no bias");
  // LiteRT goes by the shapes, and TFLite Micro by the option.
  allowance.standing.extreme_if(node.options<schema::DepthwiseConv2DOptionsT>()->depth_multiplier !=
                                    sum.weights.shape[3] / sum.input.shape[3],
                                "a depth_multiplier that disagrees with the shapes");
  return allowance;
}

Allowance allow_transposed(const Node& node, size_t /*output*/) {
  const ConvGeometry geometry = conv_geometry(node);
  return allow_sliding(sum_of(node, geometry.activation), geometry.slides);
}

}  // namespace

ConvGeometry conv_geometry(const Node& node) {
  if (is_mediapipes(node)) {
    const auto options = read_transpose_bias_options(node.custom_options()).value();
    return geometry_with(node, implied_image(node, options).value(), 1, 1, options);
  }
  if (has_shape_operand(node))
    return geometry_with(node, asked_shape(node), 1, 1,
                         *node.options<schema::TransposeConvOptionsT>());
  const auto dilated = [&](const auto* options) {
    return geometry_with(node, node.input(0).shape, options->dilation_h_factor,
                         options->dilation_w_factor, *options);
  };
  return is_depthwise(node) ? dilated(node.options<schema::DepthwiseConv2DOptionsT>())
                            : dilated(node.options<schema::Conv2DOptionsT>());
}

std::vector<Rule> rows() {
  return {
      {OpCode::CONV_2D, kDataWeightsAndBias, kFloatAndQuantized | kNarrowWeights, check_conv,
       evaluate_conv, allow_conv, kSumsProducts, half_errors<accumulate_conv>,
       kWeightedRequantizer},
      {OpCode::DEPTHWISE_CONV_2D,
       kDataWeightsAndBias,
       kFloatAndQuantized | kNarrowWeights,
       check_depthwise,
       evaluate_direct<accumulate_depthwise>,
       allow_depthwise,
       {.channel_axis = 3, .sums_products = true, .takes_nan = true},
       half_errors<accumulate_depthwise>,
       kWeightedRequantizer},
      {OpCode::TRANSPOSE_CONV,
       {{Role::kIndices},
        {Role::kWeights},
        kDataOperand,
        {.role = Role::kBias, .is_optional = true}},
       kFloatAndQuantized | TypeSet{kHybrid},
       check_transposed,
       evaluate_direct<accumulate_conv>,
       allow_transposed,
       kSumsProducts,
       half_errors<accumulate_conv>,
       kWeightedRequantizer},
      {OpCode::Convolution2DTransposeBias,
       {kDataOperand, {Role::kWeights}, {Role::kBias}},
       kFloatOnly,
       check_transpose_bias,
       evaluate_direct<accumulate_conv>,
       allow_transposed,
       kSumsProducts,
       half_errors<accumulate_conv>},
  };
}

}  // namespace litecheck::oracle::conv_ops
