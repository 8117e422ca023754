#include <cmath>
#include <limits>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"
#include "oracle/window.h"

namespace litecheck::oracle {
namespace {

const schema::PoolOptionsT& options_of(const Node& node) {
  return *node.options<schema::PoolOptionsT>();
}

Slides slides_of(const Node& node) {
  const auto& options = options_of(node);
  const Shape& input = node.input(0).shape;
  return {{input[1], options.filter_h, options.stride_h, 1, options.padding},
          {input[2], options.filter_w, options.stride_w, 1, options.padding}};
}

double scale_gap(const Node& node) {
  return std::abs(step_of(node.input(0)) - step_of(node.output()));
}

Result<Signature> check_pool(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 1}));
  LITECHECK_REQUIRE(node.options<schema::PoolOptionsT>(), "there is no options table");
  const Tensor& input = node.input(0);
  LITECHECK_TRY(node.code() == OpCode::L2_POOL_2D ? require_activation(input, {DataType::FLOAT32})
                                                  : require_activation(input, kFloatAndQuantized));
  LITECHECK_TRY(require_activation(node.output(), {input.type}));
  LITECHECK_REQUIRE(scale_gap(node) <= 1e-6 && origin_of(input) == origin_of(node.output()),
                    "a pool does not rescale, but its operands differ in quantization");
  LITECHECK_TRY(require_clamp(options_of(node).activation));
  LITECHECK_REQUIRE(input.rank() == 4, "the input is not of rank 4");
  const Slides slides = slides_of(node);
  const Result<Shape> shape = require_slides(input.shape, slides, input.shape[3]);
  LITECHECK_TRY(shape);
  const auto cells = [](const Slide& slide) { return std::min(slide.filter, slide.input); };
  return Signature{{*shape}, static_cast<double>(cells(slides.height) * cells(slides.width))};
}

struct Folded {
  std::vector<double> values;
  // For each output pixel, the cells of its window that are not padding.
  std::vector<double> cells;
};

template <typename Combine>
Folded fold_windows(const Node& node, const std::vector<double>& input, double initial,
                    Combine combine) {
  const auto channels = static_cast<size_t>(node.input(0).shape[3]);
  const size_t count = node.output().count();
  Folded folded{std::vector<double>(count, initial), std::vector<double>(count / channels)};
  for_each_contact(node.input(0).shape[0], slides_of(node), [&](size_t pixel, Contact contact) {
    double* result = &folded.values[pixel * channels];
    const double* cell = &input[contact.pixel * channels];
    for (size_t i = 0; i < channels; ++i) result[i] = combine(result[i], cell[i]);
    ++folded.cells[pixel];
  });
  return folded;
}

RealOutput window_means(const Node& node, const std::vector<double>& input) {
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
        means.errors[i] = float_sum_error(means.errors[i], cells, kFloatFlush * cells) / cells;
      }
    }
  }
  return means;
}

// The root is monotonic, so the mean's interval maps to the root's, and the root rounds once more.
RealOutput root_mean_squares(const Node& node, std::vector<double> input) {
  for (double& value : input) value *= value;
  RealOutput result = window_means(node, input);
  for (size_t i = 0; i < result.values.size(); ++i) {
    const double mean = result.values[i];
    const double root = std::sqrt(mean);
    const double above = std::sqrt(mean + result.errors[i]) - root;
    const double below = root - std::sqrt(std::max(mean - result.errors[i], 0.0));
    result.values[i] = root;
    result.errors[i] = std::max(above, below) + kFloatUlp * root;
  }
  return result;
}

RealOutputs evaluate_pool(const Node& node) {
  // Kernels pool the codes as they are, so those take the output's scale.
  std::vector<double> input = scaled_values(node.input(0), step_of(node.output()));
  if (node.code() == OpCode::AVERAGE_POOL_2D) return only(window_means(node, input));
  if (node.code() == OpCode::L2_POOL_2D) return only(root_mean_squares(node, std::move(input)));
  const auto larger = [](double a, double b) { return std::max(a, b); };
  return only({fold_windows(node, input, -std::numeric_limits<double>::infinity(), larger).values});
}

Allowance allow_pool(const Node& node) {
  Allowance allowance{.activation = options_of(node).activation};
  if (node.output().type == DataType::FLOAT32) {
    allowance.absolute = {kFloatFlush};
  } else if (node.code() == OpCode::AVERAGE_POOL_2D) {
    allowance.absolute = {kHalfStep};  // An exact sum, divided and rounded once.
  }
  Standing& standing = allowance.standing;
  const Slides slides = slides_of(node);
  rate_slides(slides, standing);
  standing.extreme_if(node.code() == OpCode::AVERAGE_POOL_2D && is_quantized(node.output().type) &&
                          check_pool(node)->terms * code_range(node.output().type).max >= 0x1p30,
                      "an accumulator that can pass its type");
  standing.edge_if(scale_gap(node) > 0, "scales that differ by rounding");
  standing.extreme_if(scale_gap(node) > 0x1p-20 * step_of(node.output()),
                      "tiny scales that are within 1e-6 but not alike");
  return allowance;
}

}  // namespace

Rule pool_rule(OpCode code) {
  return {code, check_pool, evaluate_pool, allow_pool, kSharesQuantization};
}

}  // namespace litecheck::oracle
