#include <cmath>

#include "oracle/bounds.h"
#include "oracle/coordinates.h"
#include "oracle/validity.h"
#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

struct Mode {
  bool aligns_corners;
  bool half_pixel_centers;
};

bool is_bilinear(const Node& node) { return node.code() == OpCode::RESIZE_BILINEAR; }

Mode mode_of(const Node& node) {
  const auto read = [](const auto& options) {
    return Mode{options.aligns_corners, options.half_pixel_centers};
  };
  return is_bilinear(node) ? read(node.options_or_defaults<schema::BilinearOptionsT>())
                           : read(node.options_or_defaults<schema::NearestOptionsT>());
}

Result<Signature> check_resize(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 2}));
  const Tensor& input = node.input(0);
  if (is_bilinear(node)) LITECHECK_TRY(require_activation(input, kFloatAndQuantized));
  LITECHECK_TRY(require_moved(input, node.output()));
  const Result<Indices> size = require_indices(node.input(1));
  LITECHECK_TRY(size);
  LITECHECK_REQUIRE(input.rank() == 4 && input.count() > 0, "the input is empty, or not of rank 4");
  LITECHECK_REQUIRE(node.input(1).shape == Shape{2} && (*size)[0] > 0 && (*size)[1] > 0,
                    "the size is not two positive numbers");
  LITECHECK_REQUIRE(!(mode_of(node).aligns_corners && mode_of(node).half_pixel_centers),
                    "{}aligned corners with half-pixel centres", kNotJudged);
  return Signature{{*require_extents({input.shape[0], (*size)[0], (*size)[1], input.shape[3]})}, 4};
}

// Where an output position samples the input, and how far from there a kernel may land.
struct Sample {
  double position;
  double doubt;
};

// Kernels round the ratio of the sizes, to float32 or, for quantized bilinear, to 10 bits after the
// point, and the error grows along the axis. A ratio that fits exactly leaves no doubt.
std::vector<Sample> samples_along(const Node& node, size_t axis) {
  const Mode mode = mode_of(node);
  const double inputs = node.input(0).shape[axis];
  const int32_t outputs = node.output().shape[axis];
  const double ratio =
      mode.aligns_corners && outputs > 1 ? (inputs - 1) / (outputs - 1) : inputs / outputs;
  const bool is_exact = std::fmod(ratio * 512, 1) == 0 && inputs < 8192;
  const bool is_fixed_point = is_bilinear(node) && is_quantized(node.output().type);
  std::vector<Sample> samples;
  for (int32_t i = 0; i < outputs; ++i) {
    const double steps = i + (mode.half_pixel_centers ? 0.5 : 0);
    const double doubt =
        is_fixed_point ? (steps + 1) * 0x1p-11 : 4 * kFloatUlp * (steps * ratio + 1);
    const double shift =
        is_bilinear(node) ? (mode.half_pixel_centers ? -0.5 : 0) : (mode.aligns_corners ? 0.5 : 0);
    samples.push_back({steps * ratio + shift, is_exact ? 0 : doubt});
  }
  return samples;
}

RealOutputs evaluate_resize(const Node& node) {
  const std::vector<double> input = real_values(node.input(0));
  const Shape& shape = node.input(0).shape;
  const std::vector<Sample> rows = samples_along(node, 1);
  const std::vector<Sample> columns = samples_along(node, 2);
  const bool is_float = node.output().type == DataType::FLOAT32;
  const auto [least, most] = std::ranges::minmax(input);
  RealOutput result;
  for_each_position(node.output().shape, [&](const Coordinates& at) {
    const Sample y = rows[static_cast<size_t>(at[1])];
    const Sample x = columns[static_cast<size_t>(at[2])];
    // The edge pixels go on outside the image.
    const auto pixel = [&](double row, double column) {
      const Coordinates from{at[0], static_cast<int64_t>(std::clamp<double>(row, 0, shape[1] - 1)),
                             static_cast<int64_t>(std::clamp<double>(column, 0, shape[2] - 1)),
                             at[3]};
      return input[static_cast<size_t>(index_of(shape, from))];
    };
    if (!is_bilinear(node)) {
      // On the border between two pixels either is right, so all that lies between is allowed.
      const auto [low, high] = std::minmax({pixel(y.position - y.doubt, x.position - x.doubt),
                                            pixel(y.position - y.doubt, x.position + x.doubt),
                                            pixel(y.position + y.doubt, x.position - x.doubt),
                                            pixel(y.position + y.doubt, x.position + x.doubt)});
      result.values.push_back((low + high) / 2);
      result.errors.push_back((high - low) / 2 * (1 + 0x1p-28));
      return;
    }
    double value = 0;
    double size = 0;
    for (const double row : {std::floor(y.position), std::floor(y.position) + 1}) {
      for (const double column : {std::floor(x.position), std::floor(x.position) + 1}) {
        value += pixel(row, column) * (1 - std::abs(y.position - row)) *
                 (1 - std::abs(x.position - column));
        size += std::abs(pixel(row, column));
      }
    }
    // Moving the sample changes the value by at most the input's range for each pixel moved.
    result.values.push_back(value);
    result.errors.push_back((y.doubt + x.doubt) * (most - least) +
                            (is_float ? float_sum_error(size, 6) : 0));
  });
  return only(std::move(result));
}

Allowance allow_resize(const Node& node) {
  const bool rounds = is_bilinear(node) && is_quantized(node.output().type);
  Allowance allowance{{rounds ? kHalfStep + 0x1p-12 : 0}};  // A kernel may blend codes in float32.
  allowance.standing.edge_if(node.output().count() < node.input(0).count(), "a smaller output");
  return allowance;
}

}  // namespace

Rule resize_rule(OpCode code) {
  return {code, check_resize, evaluate_resize, allow_resize, kSharesQuantization};
}

}  // namespace litecheck::oracle
