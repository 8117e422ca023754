#include "oracle/winograd.h"

#include <algorithm>
#include <cmath>
#include <mdspan>

#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

// A window starts up to 3 cells into its tile, and the tile ends up to 5 cells after that start.
constexpr int64_t kTileBefore = 3;
constexpr int64_t kTileAfter = 5;

// Along one axis, output o is the sum over points p of A[o,p] (G w)[p] (B x)[p]. Point p's product
// is at most |A[o,p]| max|G[p]| sum|B[p]| times T = max|x| sum|w|. Products round independently, so
// those factors add up as a root of squares, and both axes together undo the root. For the points
// of LiteRT's GPU delegate (0, +-2^-1/2, +-2^1/2 and infinity) the squares come to at most 47, and
// for 2x2 tiles to 6.
constexpr double kGrowth = 47;
// A product is rounded once for each channel that is added, and about 20 times by the transforms.
constexpr double kTransformRoundings = 20;
// No transform makes a value larger than this many times T, or than its operand.
constexpr double kHeadroom = 0x1p10;

// For each output position along the middle axis, the largest of the values that its tile can hold.
std::vector<double> tile_maxima(std::span<const double> values, const Slide& slide, size_t inner) {
  const auto inputs = static_cast<size_t>(slide.input);
  const auto outputs = static_cast<size_t>(slide.outputs());
  const size_t outer = values.size() / std::max<size_t>(inputs * inner, 1);
  std::vector<double> maxima(outer * outputs * inner);
  const std::mdspan from(values.data(), outer, inputs, inner);
  const std::mdspan to(maxima.data(), outer, outputs, inner);
  for (size_t position = 0; position < outputs; ++position) {
    const int64_t start = static_cast<int64_t>(position) - slide.leading_padding();
    const auto first = static_cast<size_t>(std::max<int64_t>(start - kTileBefore, 0));
    const auto last = static_cast<size_t>(std::min(start + kTileAfter, slide.input - 1));
    for (size_t line = 0; line < outer; ++line) {
      for (size_t cell = first; cell <= last; ++cell) {
        for (size_t i = 0; i < inner; ++i)
          to[line, position, i] = std::max(to[line, position, i], from[line, cell, i]);
      }
    }
  }
  return maxima;
}

}  // namespace

bool suits_winograd(const WeightedSum& sum, const Slides& slides) {
  const auto is_plain = [](const Slide& slide) {
    return slide.filter == 3 && slide.stride == 1 && slide.dilation == 1;
  };
  return is_float(sum.input.type) && sum.input.count() > 0 &&
         sum.weights.shape[3] == sum.input.shape[3] && is_plain(slides.height) &&
         is_plain(slides.width);
}

void add_winograd_errors(const WeightedSum& sum, const Slides& slides, std::span<double> errors) {
  const auto depth = static_cast<size_t>(sum.input.shape[3]);
  const auto channels = static_cast<size_t>(sum.output.shape[3]);
  const std::vector<double> maxima =
      tile_maxima(tile_maxima(magnitudes(real_values(sum.input)), slides.width, depth),
                  slides.height, static_cast<size_t>(slides.width.outputs()) * depth);

  std::vector<double> filter_sums(depth * channels);
  const std::vector<double> weights = real_weights(sum.weights);
  const std::mdspan filter(weights.data(), channels, size_t{9}, depth);
  for (size_t channel = 0; channel < channels; ++channel) {
    for (size_t tap = 0; tap < 9; ++tap) {
      for (size_t i = 0; i < depth; ++i)
        filter_sums[i * channels + channel] += std::abs(filter[channel, tap, i]);
    }
  }

  std::vector<double> sizes(errors.size());
  multiply_into(maxima, filter_sums, depth, sizes.data());
  // The sizes are the worst case, but the roundings add up as a root. Counted in full they would
  // hide a kernel that computes in half precision.
  const double ulps = kGrowth * std::sqrt(static_cast<double>(depth) + kTransformRoundings);
  const double largest = std::max(
      {largest_magnitude(maxima), largest_magnitude(filter_sums), largest_magnitude(sizes)});
  const double overflow = largest * kHeadroom < kFloat32.largest ? 0 : kInfinity;
  for (size_t i = 0; i < errors.size(); ++i) errors[i] += ulps * kFloatUlp * sizes[i] + overflow;
}

}  // namespace litecheck::oracle
