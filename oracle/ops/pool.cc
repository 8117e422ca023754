#include <cmath>

#include "model/vectorized.h"
#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"
#include "oracle/window.h"

namespace litecheck::oracle::pool_ops {
namespace {

const schema::Pool2DOptionsT& options_of(const Node& node) {
  return *node.options<schema::Pool2DOptionsT>();
}

Slides slides_of(const Node& node) {
  const auto& options = options_of(node);
  const Shape& input = node.input(0).shape;
  return {{input[1], options.filter_height, options.stride_h, 1, options.padding},
          {input[2], options.filter_width, options.stride_w, 1, options.padding}};
}

double scale_gap(const Node& node) {
  return std::abs(step_of(node.input(0)) - step_of(node.output()));
}

Result<Inferred> check_pool(const Node& node) {
  LITECHECK_REQUIRE(node.options<schema::Pool2DOptionsT>(), "there is no options table");
  const Tensor& input = node.input(0);
  LITECHECK_TRY(require_activation(input));
  LITECHECK_TRY(require_activation(node.output(), {input.type}));
  LITECHECK_REQUIRE(scale_gap(node) <= 1e-6 && origin_of(input) == origin_of(node.output()),
                    "a pool does not rescale, but its operands differ in quantization");
  LITECHECK_TRY(require_clamp(options_of(node).fused_activation_function));
  LITECHECK_REQUIRE(input.rank() == 4, "the input is not of rank 4");
  const Slides slides = slides_of(node);
  const Result<Shape> shape = require_slides(input.shape, slides, input.shape[3]);
  LITECHECK_TRY(shape);
  const auto cells = [](const Slide& slide) { return std::min(slide.filter, slide.input); };
  return Inferred{{*shape}, static_cast<double>(cells(slides.height) * cells(slides.width))};
}

struct Folded {
  std::vector<double> values;
  // For each output pixel, the cells of its window that are not padding.
  std::vector<double> cells;
};

template <typename Combine>
LITECHECK_VECTORIZED Folded fold_windows(const Node& node, const std::vector<double>& input,
                                         double initial, Combine combine) {
  const auto channels = static_cast<size_t>(node.input(0).shape[3]);
  const size_t count = node.output().count();
  Folded folded{std::vector<double>(count, initial), std::vector<double>(count / channels)};
  for_each_contact(node.input(0).shape[0], slides_of(node), [&](size_t pixel, Contact contact) {
    double* result = &folded.values[pixel * channels];
    const double* cell = &input[contact.pixel * channels];
#pragma omp simd
    for (size_t i = 0; i < channels; ++i) result[i] = combine(result[i], cell[i]);
    ++folded.cells[pixel];
  });
  return folded;
}

RealOutput window_means(const Precision& precision, const Node& node,
                        const std::vector<double>& input) {
  Folded sums = fold_windows(node, input, 0, std::plus{});
  RealOutput means{std::move(sums.values)};
  const bool is_float = node.output().type == DataType::FLOAT32;
  if (is_float) means.errors = fold_windows(node, magnitudes(input), 0, std::plus{}).values;
  const size_t channels = means.values.size() / sums.cells.size();
  for (size_t pixel = 0; pixel < sums.cells.size(); ++pixel) {
    const double cells = sums.cells[pixel];
    for (size_t i = pixel * channels; i < (pixel + 1) * channels; ++i) {
      means.values[i] /= cells;
      // Terms may be scaled before they are added, so each can be flushed at its final size.
      if (is_float) {
        means.errors[i] = float_sum_error(precision, means.errors[i], cells, cells) / cells;
      }
    }
  }
  return means;
}

// Kernels pool the codes as they are, so those take the output's scale.
std::vector<double> cells_of(const Node& node) {
  return scaled_values(node.input(0), step_of(node.output()));
}

RealOutput averages(const Precision& precision, const Node& node) {
  return window_means(precision, node, cells_of(node));
}

// The root is monotonic, so the mean's interval maps to the root's, and the root rounds once more.
RealOutput root_mean_squares(const Precision& precision, const Node& node) {
  std::vector<double> squares = cells_of(node);
  for (double& value : squares) value *= value;
  RealOutput result = window_means(precision, node, squares);
  for (size_t i = 0; i < result.values.size(); ++i) {
    const double mean = result.values[i];
    const double root = std::sqrt(mean);
    const double above = std::sqrt(mean + result.errors[i]) - root;
    const double below = root - std::sqrt(std::max(mean - result.errors[i], 0.0));
    result.values[i] = root;
    result.errors[i] = std::max(above, below) + precision.ulp * root;
  }
  return result;
}

template <auto Pool>
RealOutputs evaluate_pool(const Node& node) {
  return only(Pool(kFloat32, node));
}

template <auto Pool>
std::vector<double> half_errors(const Node& node) {
  return Pool(kFloat16, node).errors;
}

RealOutputs evaluate_max_pool(const Node& node) {
  const auto maximum = [](double a, double b) { return greater(a, b); };
  return only({fold_windows(node, cells_of(node), -kInfinity, maximum).values});
}

Allowance allow_pool(const Node& node, size_t /*output*/) {
  Allowance allowance{.activation = options_of(node).fused_activation_function};
  if (is_float(node.output().type)) allowance.absolute = {kFloatFlush};
  Standing& standing = allowance.standing;
  rate_slides(slides_of(node), standing);
  standing.edge_if(scale_gap(node) > 0, "scales that differ by rounding");
  standing.extreme_if(scale_gap(node) > 0x1p-20 * step_of(node.output()),
                      "tiny scales that are within 1e-6 but not alike");
  return allowance;
}

Allowance allow_average_pool(const Node& node, size_t output) {
  Allowance allowance = allow_pool(node, output);
  if (!node.output().is_quantized()) return allowance;
  allowance.absolute = {kHalfStep};  // An exact sum, divided and rounded once.
  allowance.standing.extreme_if(
      check_pool(node)->terms * code_range(node.output().type).max >= 0x1p30,
      "an accumulator that can pass its type");
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  constexpr Traits kSums{.shares_quantization = true, .takes_nan = true};
  // TensorFlow leaves it open whether a NaN wins a window.
  constexpr Traits kPicks{
      .shares_quantization = true, .takes_infinity = true, .may_clamp_infinity = true};
  return {
      {OpCode::AVERAGE_POOL_2D, kOneInput, kFloatAndQuantized, check_pool, evaluate_pool<averages>,
       allow_average_pool, kSums, half_errors<averages>},
      {OpCode::MAX_POOL_2D, kOneInput, kFloatAndQuantized, check_pool, evaluate_max_pool,
       allow_pool, kPicks},
      {OpCode::L2_POOL_2D, kOneInput, kFloatOnly, check_pool, evaluate_pool<root_mean_squares>,
       allow_pool, kSums, half_errors<root_mean_squares>},
  };
}

}  // namespace litecheck::oracle::pool_ops
