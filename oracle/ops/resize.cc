#include <algorithm>
#include <cmath>
#include <mdspan>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle::resize_ops {
namespace {

using Bilinear = schema::ResizeBilinearOptionsT;
using Nearest = schema::ResizeNearestNeighborOptionsT;

template <typename Options>
Result<Inferred> check_resize(const Node& node) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(require_moved(input, node.output()));
  const Result<Indices> size = require_indices(node.input(1));
  LITECHECK_TRY(size);
  LITECHECK_REQUIRE(input.rank() == 4, "the input is not of rank 4");
  LITECHECK_TRY(require_elements(input));
  LITECHECK_REQUIRE(node.input(1).shape == Shape{2} && (*size)[0] > 0 && (*size)[1] > 0,
                    "the size is not two positive numbers");
  const auto options = node.options_or_defaults<Options>();
  LITECHECK_REQUIRE(!(options.align_corners && options.half_pixel_centers),
                    "{}aligned corners with half-pixel centres", kNotJudged);
  return Inferred{{*require_extents({input.shape[0], (*size)[0], (*size)[1], input.shape[3]})}, 4};
}

Result<Inferred> check_bilinear(const Node& node) {
  LITECHECK_TRY(require_activation(node.input(0)));
  return check_resize<Bilinear>(node);
}

// A place between two neighbouring pixels, `share` of the way to the second.
struct Place {
  size_t first;
  size_t second;
  double share;
};

// The edge pixels go on outside the image.
Place place_at(double position, double pixels) {
  const double inside = std::clamp(position, 0.0, pixels - 1);
  const double first = std::floor(inside);
  return {static_cast<size_t>(first), static_cast<size_t>(std::min(first + 1, pixels - 1)),
          inside - first};
}

// Where an output position samples the input along one axis.
struct Sample {
  Place place;
  // The ends of the stretch in which a kernel may land instead, and each pixel inside it. Empty if
  // there is no doubt.
  std::vector<Place> reach;

  [[nodiscard]] std::span<const Place> candidates() const {
    return reach.empty() ? std::span(&place, 1) : std::span(reach);
  }
};

// Kernels round the ratio of the sizes, to float32 or, in fixed point, to 10 bits after the point,
// and the error grows along the axis. A ratio that fits exactly leaves no doubt.
template <typename Options>
std::vector<Sample> samples_along(const Node& node, size_t axis, double shift,
                                  bool is_fixed_point) {
  const auto options = node.options_or_defaults<Options>();
  const double inputs = node.input(0).shape[axis];
  const int32_t outputs = node.output().shape[axis];
  const double ratio =
      options.align_corners && outputs > 1 ? (inputs - 1) / (outputs - 1) : inputs / outputs;
  const bool is_exact = std::fmod(ratio * 512, 1) == 0 && inputs < 8192;
  std::vector<Sample> samples(static_cast<size_t>(outputs));
  for (size_t i = 0; i < samples.size(); ++i) {
    const double steps = static_cast<double>(i) + (options.half_pixel_centers ? 0.5 : 0);
    const double position = steps * ratio + shift;
    samples[i].place = place_at(position, inputs);
    if (is_exact) continue;
    const double doubt =
        std::max(is_fixed_point ? (steps + 1) * 0x1p-11 : 0, 4 * kFloatUlp * (steps * ratio + 1));
    std::vector<Place>& reach = samples[i].reach;
    reach = {place_at(position - doubt, inputs), place_at(position + doubt, inputs)};
    for (size_t pixel = reach[0].first + 1; pixel <= reach[1].first; ++pixel)
      reach.push_back(place_at(static_cast<double>(pixel), inputs));
  }
  return samples;
}

struct Estimate {
  double value;
  double error;
};

// `estimate(pixel, y, x)` gives one output element, where `pixel(row, column)` reads its channel.
template <typename Options, typename Estimator>
RealOutput resample(const Node& node, double shift, bool is_fixed_point, Estimator estimate) {
  const std::vector<double> input = real_values(node.input(0));
  const Shape& shape = node.input(0).shape;
  const std::mdspan image(input.data(),
                          std::dextents<size_t, 4>(shape[0], shape[1], shape[2], shape[3]));
  const std::vector<Sample> rows = samples_along<Options>(node, 1, shift, is_fixed_point);
  const std::vector<Sample> columns = samples_along<Options>(node, 2, shift, is_fixed_point);
  RealOutput result;
  result.values.reserve(node.output().count());
  result.errors.reserve(node.output().count());
  for (size_t batch = 0; batch < image.extent(0); ++batch) {
    for (const Sample& y : rows) {
      for (const Sample& x : columns) {
        for (size_t channel = 0; channel < image.extent(3); ++channel) {
          const auto [value, error] = estimate(
              [&](size_t row, size_t column) { return image[batch, row, column, channel]; }, y, x);
          result.values.push_back(value);
          result.errors.push_back(error);
        }
      }
    }
  }
  return result;
}

// On the border between two pixels either is right, so all that lies between them is allowed.
RealOutputs evaluate_nearest(const Node& node) {
  const double shift = node.options_or_defaults<Nearest>().align_corners ? 0.5 : 0;
  const auto estimate = [](const auto& pixel, const Sample& y, const Sample& x) {
    const double nearest = pixel(y.place.first, x.place.first);
    Interval seen{nearest, nearest};
    bool has_choice = false;
    for (const Place& row : y.candidates()) {
      for (const Place& column : x.candidates()) {
        if (row.first == y.place.first && column.first == x.place.first) continue;
        const double value = pixel(row.first, column.first);
        seen = {smaller(seen.low, value), larger(seen.high, value)};
        has_choice = true;
      }
    }
    if (!has_choice || seen.low == seen.high) return Estimate{nearest, 0};
    const double radius = (seen.high - seen.low) / 2;
    return std::isfinite(radius) ? Estimate{seen.low + radius, radius * (1 + 0x1p-28)}
                                 : Estimate{0, kInfinity};
  };
  return only(resample<Nearest>(node, shift, /*is_fixed_point=*/false, estimate));
}

// Between pixels the image is linear along each axis, so over the stretches in which a kernel may
// land it is furthest from the exact value at their ends, or on a pixel.
RealOutput interpolate(const Precision& precision, const Node& node) {
  const double shift = node.options_or_defaults<Bilinear>().half_pixel_centers ? -0.5 : 0;
  const bool is_quantized = node.output().is_quantized();
  const auto estimate = [&](const auto& pixel, const Sample& y, const Sample& x) {
    double size = 0;
    const auto blend = [&](const Place& row, const Place& column) {
      const std::array corners{pixel(row.first, column.first), pixel(row.first, column.second),
                               pixel(row.second, column.first), pixel(row.second, column.second)};
      size = std::max(size, std::abs(corners[0]) + std::abs(corners[1]) + std::abs(corners[2]) +
                                std::abs(corners[3]));
      return (corners[0] * (1 - column.share) + corners[1] * column.share) * (1 - row.share) +
             (corners[2] * (1 - column.share) + corners[3] * column.share) * row.share;
    };
    const double value = blend(y.place, x.place);
    double moved = 0;
    for (const Place& row : y.candidates()) {
      for (const Place& column : x.candidates())
        moved = std::max(moved, std::abs(blend(row, column) - value));
    }
    return Estimate{value, moved + (is_quantized ? 0 : float_sum_error(precision, size, 6))};
  };
  return resample<Bilinear>(node, shift, /*is_fixed_point=*/is_quantized, estimate);
}

Allowance allow_nearest(const Node& node, size_t /*output*/) {
  Allowance allowance;
  allowance.standing.edge_if(node.output().count() < node.input(0).count(), "a smaller output");
  return allowance;
}

Allowance allow_bilinear(const Node& node, size_t output) {
  Allowance allowance = allow_nearest(node, output);
  if (!node.output().is_quantized()) return allowance;
  // A kernel may blend the codes in float32, where weights and products take 16 ulps of the
  // largest.
  allowance.absolute = {kHalfStep +
                        16 * kFloatUlp * (node.output().type == DataType::INT16 ? 32768 : 256)};
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  return {
      {OpCode::RESIZE_NEAREST_NEIGHBOR, kDataAndIndices, kArithmeticTypes, check_resize<Nearest>,
       evaluate_nearest, allow_nearest, kMovesData},
      {OpCode::RESIZE_BILINEAR,
       kDataAndIndices,
       kFloatAndQuantized,
       check_bilinear,
       [](const Node& node) { return only(interpolate(kFloat32, node)); },
       allow_bilinear,
       {.shares_quantization = true},
       [](const Node& node) { return interpolate(kFloat16, node).errors; }},
  };
}

}  // namespace litecheck::oracle::resize_ops
