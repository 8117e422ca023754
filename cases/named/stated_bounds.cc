#include <algorithm>
#include <cmath>

#include "cases/named/derivation.h"
#include "oracle/coded_weights.h"
#include "oracle/coordinates.h"
#include "oracle/ops/conv.h"

// The table of bounds in docs/oracle.md, row by row.
namespace litecheck::cases::stated {
namespace {

using enum OpCode;
using Values = std::vector<double>;

constexpr double kFlush = 0x1p-126;

bool is_real(const Node& node) { return node.output().type == DataType::FLOAT32; }
double ratio(const Node& node) { return step(node.input(0)) / step(node.output()); }

// The results of an op that sums, on the magnitudes of its float operands.
Values magnitude_results(const Node& node) {
  return results_on(node, [](double value) { return std::abs(value); });
}

double largest_of(const Tensor& tensor) {
  return oracle::largest_magnitude(to_doubles(tensor.type, tensor.data));
}

// T of Winograd's term, for the output at `at`.
double tile_size(const Node& node, const oracle::Slides& slides, const oracle::Coordinates& at) {
  const Tensor& input = node.input(0);
  const Tensor& filter = node.input(1);
  double size = 0;
  for (int64_t channel = 0; channel < input.shape[3]; ++channel) {
    double largest = 0;
    double weights = 0;
    for (int64_t cell = 0; cell < 81; ++cell) {
      const int64_t index = oracle::index_of(
          input.shape, {at[0], at[1] - slides.height.leading_padding() + cell / 9 - 3,
                        at[2] - slides.width.leading_padding() + cell % 9 - 3, channel});
      if (index >= 0)
        largest =
            std::max<double>(largest, std::abs(input.data.as<float>()[static_cast<size_t>(index)]));
    }
    for (int64_t tap = 0; tap < 9; ++tap) {
      weights += std::abs(filter.data.as<float>()[static_cast<size_t>(
          oracle::index_of(filter.shape, {at[3], tap / 3, tap % 3, channel}))]);
    }
    size += largest * weights;
  }
  return size;
}

void add_winograd(const Node& node, Values& bounds) {
  const oracle::Slides slides = oracle::conv_ops::conv_geometry(node).slides;
  const int32_t depth = node.input(0).shape[3];
  if (node.input(1).shape != Shape{node.output().shape[3], 3, 3, depth}) return;
  if (slides.height.stride * slides.width.stride * slides.height.dilation * slides.width.dilation >
      1)
    return;
  auto bound = bounds.begin();
  oracle::for_each_position(node.output().shape, [&](const oracle::Coordinates& at) {
    *bound++ += 47 * std::sqrt(depth + 20) * kU * tile_size(node, slides, at);
  });
}

size_t data_index(const Node& node) { return node.code() == TRANSPOSE_CONV ? 2 : 0; }

Values float_sum_bounds(const Node& node) {
  const double terms = oracle::check(node)->terms + 1;
  const double flushed =
      kFlush * (2 + largest_of(node.input(data_index(node))) + largest_of(node.input(1)));
  Values bounds = for_each_result(magnitude_results(node), [&](size_t, double size) {
    return (terms + 2) * (kU * size + flushed);
  });
  if (node.code() == CONV_2D) add_winograd(node, bounds);
  return bounds;
}

// e of the hybrid bound, for each input.
Values grid_errors(const Node& node) {
  const Tensor& input = node.input(data_index(node));
  const Tensor& weights = node.input(1);
  const auto terms = static_cast<size_t>(oracle::check(node)->terms);
  const auto group_of = [&](size_t i) {
    if (node.code() != FULLY_CONNECTED && node.code() != BATCH_MATMUL)
      return i * static_cast<size_t>(input.shape[0]) / input.count();
    const auto width = static_cast<size_t>(input.shape.back());
    const bool is_column = node.options_or_defaults<schema::BatchMatMulOptionsT>().adj_x;
    return is_column ? i / (terms * width) * width + i % width : i / terms;
  };
  const Values values = to_doubles(input.type, input.data);
  Values lows(values.size());
  Values highs(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    lows[group_of(i)] = std::min(lows[group_of(i)], values[i]);
    highs[group_of(i)] = std::max(highs[group_of(i)], values[i]);
  }
  const bool is_asymmetric = asks_for_asymmetric_inputs(node) && weights.type != DataType::INT4;
  const int32_t block = weights.quantization.block_size;
  const double blocks = block == 0 ? 0 : static_cast<double>(terms) / block;
  return for_each_result(values, [&](size_t i, double x) {
    const double low = lows[group_of(i)];
    const double high = highs[group_of(i)];
    const double grid = is_asymmetric ? (high - low) / 255 : std::max(high, -low) / 127;
    return std::min(std::abs(x), grid / 2) +
           (16 + blocks) * kU * 255 * (grid == 0 && blocks > 0 ? 1 : grid);
  });
}

// The same op on floats, with or without its bias.
Subgraph on_floats(const Node& node, const Values& data, const Values& weights, bool keeps_bias) {
  Subgraph graph = node.graph();
  std::vector<int32_t>& inputs = graph.operators[0].inputs;
  graph.tensor(inputs[data_index(node)]).data = from_doubles(DataType::FLOAT32, data);
  graph.tensor(inputs[1]) = {.shape = node.input(1).shape,
                             .data = from_doubles(DataType::FLOAT32, weights)};
  if (!keeps_bias) inputs.resize(std::max<size_t>(data_index(node), 1) + 1);
  return graph;
}

Values hybrid_bounds(const Node& node) {
  const Tensor& stored = node.input(1);
  const Values errors = grid_errors(node);
  const Values weights = oracle::magnitudes(oracle::real_weights(stored));
  const Values sizes = for_each_result(oracle::real_values(node.input(data_index(node))),
                                       [&](size_t i, double x) { return std::abs(x) + errors[i]; });
  Values bounds = float_sum_bounds(only_node(on_floats(node, sizes, weights, /*keeps_bias=*/true)));
  const auto add_products = [&](const Values& left, const Values& right) {
    const Values sums =
        magnitude_results(only_node(on_floats(node, left, right, /*keeps_bias=*/false)));
    std::ranges::transform(bounds, sums, bounds.begin(), std::plus{});
  };
  add_products(errors, weights);
  if (stored.type != DataType::INT4) return bounds;
  add_products(sizes, for_each_result(oracle::element_scales(stored), [&](size_t i, double scale) {
                 const double steps = std::ldexp(scale, 7 - std::ilogb(scale));
                 const bool is_cut =
                     stored.quantization.block_size != 0 && steps != std::trunc(steps);
                 return 128 * kU * scale + (is_cut ? 0x1p-7 * weights[i] : 0);
               }));
  return bounds;
}

// Each two int8 weights of -128 in a row of a matrix may cost 2^16 of the accumulator.
double wrapped_pairs(const Node& node, size_t result) {
  const Tensor& weights = node.input(1);
  if (node.input(0).type != DataType::INT8 || weights.type != DataType::INT8 ||
      weights.rank() != 2 || !weights.sparsity.empty())
    return 0;
  const auto depth = static_cast<size_t>(weights.shape[1]);
  const size_t row = result % static_cast<size_t>(weights.shape[0]);
  const auto pairs =
      std::ranges::count(weights.data.as<int8_t>().subspan(row * depth, depth), INT8_MIN) / 2;
  return 0x1p16 * static_cast<double>(pairs);
}

const Derivation kWeighted({CONV_2D, DEPTHWISE_CONV_2D, TRANSPOSE_CONV, Convolution2DTransposeBias,
                            FULLY_CONNECTED, BATCH_MATMUL},
                           [](const Node& node, const Values& results) {
                             const Tensor& input = node.input(data_index(node));
                             const Tensor& weights = node.input(1);
                             if (is_hybrid(input, weights)) return hybrid_bounds(node);
                             if (is_real(node)) return float_sum_bounds(node);
                             const std::vector<float>& scales = weights.quantization.scales;
                             return for_each_result(results, [&](size_t i, double y) {
                               const double multiplier =
                                   step(input) * scales[i % scales.size()] / step(node.output());
                               return requantizing(multiplier, y) +
                                      wrapped_pairs(node, i) * multiplier +
                                      (input.type == DataType::INT16 ? 0x1p-15 * std::abs(y) : 0);
                             });
                           });

const Derivation kAveragePool({AVERAGE_POOL_2D}, [](const Node& node, const Values& results) {
  if (!is_real(node)) return Values(results.size(), 0.5);
  const double cells = oracle::check(node)->terms;
  return for_each_result(magnitude_results(node), [&](size_t, double size) {
    return (cells + 2) * (kU * size + kFlush) + kFlush;
  });
});

const Derivation kL2Pool({L2_POOL_2D}, [](const Node& node, const Values& results) {
  const double cells = oracle::check(node)->terms;
  return for_each_result(results, [&](size_t, double y) {
    const double error = (cells + 2) * (kU * y * y + kFlush);
    // The same as y - sqrt(y^2 - error), without the cancellation.
    const double root = y * y > error ? error / (y + std::sqrt(y * y - error)) : std::sqrt(error);
    return root + kU * y + kFlush;
  });
});

const Derivation kSums({MEAN, SUM}, [](const Node& node, const Values& results) {
  const double terms = oracle::check(node)->terms;
  if (is_real(node)) {
    return for_each_result(magnitude_results(node), [&](size_t, double size) {
      return (terms + 2) * (kU * size + kFlush) + kFlush;
    });
  }
  const double multiplier = ratio(node) / (node.code() == MEAN ? terms : 1);
  return for_each_result(results, [&](size_t, double y) {
    if (!node.output().is_quantized()) return 0.0;
    const double offsets =
        std::abs(static_cast<double>(node.input(0).zero_point())) * terms * multiplier;
    return std::max(requantizing(multiplier, y), requantizing(2 * multiplier, y)) +
           std::min(4 * kU * offsets, 0.0625);
  });
});

// `quantized(left, right, y)` gives the bound of a quantized result from its real operands.
template <typename Quantized>
Values binary_bounds(const Node& node, const Values& results, double ulps, Quantized quantized) {
  const Values left = operand_values(node, 0);
  const Values right = operand_values(node, 1);
  return for_each_result(results, [&](size_t i, double y) {
    if (node.output().is_quantized()) return quantized(left[i], right[i], y);
    // Taken for 0, a denormal takes a product with it, or moves a sum by less than itself.
    const bool may_flush = is_denormal(left[i]) || is_denormal(right[i]);
    const double flushing = may_flush ? std::max(std::abs(y), 2 * kFlush) : 0;
    return is_real(node) ? ulps * kU * std::abs(y) + kFlush + flushing : 0;
  });
}

double larger_step(const Node& node) { return std::max(step(node.input(0)), step(node.input(1))); }

const Derivation kAddAndSub({ADD, SUB}, [](const Node& node, const Values& results) {
  const bool is_int16 = node.output().type == DataType::INT16;
  const double grid = 2 * larger_step(node) / (is_int16 ? 0x1p15 : 0x1p20);
  return binary_bounds(node, results, 1, [&](double a, double b, double y) {
    const double codes = std::abs(a) / step(node.input(0)) + std::abs(b) / step(node.input(1));
    const double aligning = 0.75 * grid + 2 * kU * (std::abs(a) + std::abs(b)) +
                            (is_int16 ? 0 : codes * larger_step(node) * 0x1p-21);
    return requantizing(grid / step(node.output()), y) + aligning / step(node.output());
  });
});

const Derivation kSquare({SQUARED_DIFFERENCE}, [](const Node& node, const Values& results) {
  const bool is_int16 = node.output().type == DataType::INT16;
  const double grid = 2 * larger_step(node) / (is_int16 ? 1 : 128);
  return binary_bounds(node, results, 3.001, [&](double a, double b, double y) {
    const double e = (is_int16 ? 1.25 : 0.75) * grid + kU * (std::abs(a) + std::abs(b));
    return requantizing(grid * grid / step(node.output()), y) +
           (2 * std::abs(a - b) * e + e * e) / step(node.output());
  });
});

const Derivation kChoice({MINIMUM, MAXIMUM}, [](const Node& node, const Values& results) {
  return binary_bounds(node, results, 0, [](double, double, double) { return 0.0; });
});

const Derivation kMul({MUL}, [](const Node& node, const Values& results) {
  return binary_bounds(node, results, 1, [&](double, double, double y) {
    if (node.output().type != node.input(0).type) return 0.5 + 0x1p-9;
    return requantizing(ratio(node) * step(node.input(1)), y);
  });
});

const Derivation kDiv({DIV}, [](const Node& node, const Values& results) {
  return binary_bounds(node, results, 1,
                       [](double, double, double y) { return 0.5 + 4 * kU * std::abs(y); });
});

const Derivation kPrelu({PRELU}, [](const Node& node, const Values& results) {
  return binary_bounds(node, results, 1, [&](double, double, double y) {
    return std::max(requantizing(ratio(node), y),
                    requantizing(ratio(node) * step(node.input(1)), y));
  });
});

const Derivation kRelus({RELU, RELU6, RELU_N1_TO_1}, [](const Node& node, const Values& results) {
  return for_each_result(results, [&](size_t, double y) {
    return is_real(node) ? kFlush : requantizing(ratio(node), y);
  });
});

const Derivation kLeakyRelu({LEAKY_RELU}, [](const Node& node, const Values& results) {
  const double alpha = std::abs(node.options_or_defaults<schema::LeakyReluOptionsT>().alpha);
  return for_each_result(results, [&](size_t, double y) {
    if (is_real(node)) return kU * std::abs(y) + kFlush * (1 + alpha);
    return std::max(requantizing(ratio(node), y), requantizing(ratio(node) * alpha, y));
  });
});

const Derivation kQuantize({QUANTIZE}, [](const Node& node, const Values& results) {
  return for_each_result(results, [&](size_t, double y) {
    const DataType type = node.input(0).type;
    if (type == DataType::FLOAT32) return 0.5 + 4 * kU * std::abs(y);
    const bool is_narrow = type == node.output().type && element_size(type) == 1;
    return requantizing(ratio(node), y) + (is_narrow ? 0x1p-15 * std::abs(y) : 0);
  });
});

const Derivation kDequantize({DEQUANTIZE}, [](const Node& node, const Values& results) {
  const Tensor& input = node.input(0);
  const Quantization& quantization = input.quantization;
  return for_each_result(results, [&](size_t i, double y) {
    const size_t channel = i / scale_run(input) % quantization.scales.size();
    const double zero =
        static_cast<double>(quantization.zero_points[channel]) * quantization.scales[channel];
    return 2 * kU * (std::abs(y) + std::abs(zero));
  });
});

const Derivation kConcatenation({CONCATENATION}, [](const Node& node, const Values& results) {
  double r = 0;
  for (size_t i = 0; i < node.input_count(); ++i) {
    if (node.output().type == DataType::UINT8 &&
        node.input(i).quantization != node.output().quantization)
      r = std::max(r, step(node.input(i)) / step(node.output()));
  }
  return for_each_result(results, [&](size_t, double y) {
    return r == 0 ? 0 : 0.5 + 1020 * kU * r + kU * std::abs(y);
  });
});

const Derivation kSigmoids({LOGISTIC, TANH}, [](const Node& node, const Values& results) {
  const double int16 = node.code() == TANH ? 16 : 8;
  const double quantized = node.output().type == DataType::INT16 ? int16 : 0.5 + 0x1p-10;
  return Values(results.size(), is_real(node) ? 0x1p-21 : quantized);
});

const Derivation kHardSwish({HARD_SWISH}, [](const Node& node, const Values& /*results*/) {
  return for_each_result(operand_values(node, 0), [&](size_t, double x) {
    if (is_real(node)) return 4 * kU * std::abs(x) + kFlush;
    return 0.5 + ratio(node) / 32 + std::abs(x) / step(node.output()) * 0x1p-13;
  });
});

const Derivation kSoftmax({SOFTMAX}, [](const Node& node, const Values& results) {
  const auto length = static_cast<size_t>(node.input(0).shape.back());
  const auto n = static_cast<double>(length);
  double top = 0;
  return for_each_result(results, [&](size_t i, double y) {
    if (i % length == 0) top = std::ranges::max(std::span(results).subspan(i, length));
    const double exponent = y > 0 ? std::log(top / y) : 0;
    if (is_real(node)) return y * (n + 16 + 2 * exponent) * kU + n * kFlush;
    if (node.input(0).type == DataType::INT16) return 4 + y * (n * 0x1p-14 + 0x1p-12);
    const double fixed_point = y * (n + 16) * 0x1p-20;
    if (node.output().type == DataType::INT16) return 0.5 + (exponent >= 15.49 ? y : fixed_point);
    const double total = 256 / top;
    const double e = 0.5 / 65535 + 2 * kU;
    const double table =
        (256 + y * n) * e / (total - n * e) + double_rounding(256 / (65535 * total)) + 4 * kU * y;
    return 0.5 + std::max(fixed_point, table);
  });
});

// The input's pixels that a kernel may read along one axis, for an output position.
struct Reach {
  int64_t first;
  int64_t last;
  double doubt;
};

template <typename Options>
Reach reach_of(const Node& node, size_t axis, int64_t position) {
  constexpr bool kBlends = std::is_same_v<Options, schema::ResizeBilinearOptionsT>;
  const auto options = node.options_or_defaults<Options>();
  const int32_t inputs = node.input(0).shape[axis];
  const int32_t outputs = node.output().shape[axis];
  const int32_t corner = options.align_corners && outputs > 1 ? 1 : 0;
  const double scale = static_cast<double>(inputs - corner) / (outputs - corner);
  const double steps = static_cast<double>(position) + (options.half_pixel_centers ? 0.5 : 0);
  double doubt = 4 * kU * (steps * scale + 1);
  if (kBlends && node.output().is_quantized()) doubt = std::max(doubt, (steps + 1) * 0x1p-11);
  if (scale * 512 == std::floor(scale * 512) && inputs < 8192) doubt = 0;
  const double centre = steps * scale + (kBlends ? (options.half_pixel_centers ? -0.5 : 0)
                                                 : (options.align_corners ? 0.5 : 0));
  const auto pixel = [&](double place) {
    return static_cast<int64_t>(std::clamp<double>(place, 0, inputs - 1));
  };
  const int64_t last = pixel(centre + doubt) + (kBlends ? 1 : 0);
  return {pixel(centre - doubt), std::min<int64_t>(last, inputs - 1), doubt};
}

// `bound(least, most, doubt)` gets the extremes of the pixels within reach, in steps.
template <typename Options, typename Bound>
Values resize_bounds(const Node& node, Bound bound) {
  const Values pixels = to_doubles(node.input(0).type, node.input(0).data);
  Values bounds;
  oracle::for_each_position(node.output().shape, [&](const oracle::Coordinates& at) {
    const Reach rows = reach_of<Options>(node, 1, at[1]);
    const Reach columns = reach_of<Options>(node, 2, at[2]);
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (int64_t row = rows.first; row <= rows.last; ++row) {
      for (int64_t column = columns.first; column <= columns.last; ++column) {
        const double pixel = pixels[static_cast<size_t>(
            oracle::index_of(node.input(0).shape, {at[0], row, column, at[3]}))];
        least = std::min(least, pixel);
        most = std::max(most, pixel);
      }
    }
    bounds.push_back(bound(least, most, rows.doubt + columns.doubt));
  });
  return bounds;
}

const Derivation kNearest({RESIZE_NEAREST_NEIGHBOR},
                          [](const Node& node, const Values& /*results*/) {
                            return resize_bounds<schema::ResizeNearestNeighborOptionsT>(
                                node, [](double least, double most, double) {
                                  return least == most ? 0 : (most - least) / 2;
                                });
                          });

const Derivation kBilinear({RESIZE_BILINEAR}, [](const Node& node, const Values& /*results*/) {
  return resize_bounds<schema::ResizeBilinearOptionsT>(
      node, [&](double least, double most, double doubt) {
        const double blending =
            is_real(node) ? 8 * (4 * kU * std::max(most, -least) + kFlush)
                          : 0.5 + (node.output().type == DataType::INT16 ? 0x1p-5 : 0x1p-12);
        return blending + doubt * (most - least);
      });
});

}  // namespace
}  // namespace litecheck::cases::stated
