#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "cases/generate/generator.h"
#include "cases/ops/registry.h"
#include "kernels/fixed_point.h"
#include "kernels/interpreter.h"
#include "oracle/bounds.h"
#include "oracle/compare.h"
#include "oracle/coordinates.h"
#include "oracle/ops/conv.h"
#include "oracle/rounding.h"

// Arithmetics that runtimes ship on purpose, imitated on generated cases. None may raise an alarm.
namespace litecheck::cases::legal {
namespace {

using enum DataType;
using Values = std::vector<double>;
using Outputs = std::vector<Buffer>;

struct Tally {
  size_t cases = 0;
  // As a share of the bound.
  double largest_error = 0;
};

// `imitate(trial)` gives a case's outputs, or none if the arithmetic is not for it.
template <typename Imitate>
Tally expect_no_alarm(OpCode op, DataType type, uint64_t cases, const oracle::Criteria& criteria,
                      Imitate imitate) {
  Tally tally;
  for (uint64_t index = 0; index < cases && !testing::Test::HasFailure(); ++index) {
    // Half are drawn without the criteria, so that their data is not made to suit them.
    const Series series{.seed = 7,
                        .op = op,
                        .type = type,
                        .criteria = index % 2 == 0 ? criteria : oracle::Criteria{}};
    const Trial trial = oracle::make_trial(generate(series, index).value().graph, criteria);
    if (!oracle::has_one_answer(trial.expectation.tier)) continue;
    const Outputs outputs = imitate(trial);
    if (outputs.empty()) continue;
    ++tally.cases;
    tally.largest_error =
        std::max(tally.largest_error, oracle::compare(trial.expectation, outputs).error);
    EXPECT_EQ(oracle::compare(trial.expectation, outputs).wrong, 0U)
        << op_name(op) << " case " << index << ": "
        << oracle::mismatch_text(trial.expectation, outputs);
  }

  return tally;
}

Outputs stored(const Node& node, const Values& values) {
  return {from_doubles(node.output().type, values)};
}

// Weights of 16 bits, and one multiplier for each row that is applied with double rounding.
Outputs table_softmax(const Trial& trial) {
  const Node node = trial.node();
  const Tensor& input = node.input(0);
  if (node.output().type != input.type) return {};
  const float scale = input.scale() * node.options<schema::SoftmaxOptionsT>()->beta;
  Values values = to_doubles(input.type, input.data);
  const auto length = static_cast<size_t>(input.shape.back());
  for (size_t start = 0; start < values.size(); start += length) {
    const auto row = std::span(values).subspan(start, length);
    const double largest = std::ranges::max(row);
    double total = 0;
    for (double& value : row)
      total += value = std::round(std::exp(scale * static_cast<float>(value - largest)) * 65535.0F);
    const kernels::Multiplier multiplier =
        kernels::quantize_multiplier(1 / (static_cast<float>(total) * node.output().scale()))
            .value();
    for (double& value : row) {
      value =
          kernels::rescale(static_cast<int32_t>(value), multiplier, kernels::Rounding::kDouble) +
          static_cast<double>(node.output().zero_point());
    }
  }
  return stored(node, values);
}

TEST(LegalArithmetic, TableSoftmaxPassesAndNeedsItsBound) {
  for (const DataType type : {INT8, UINT8})
    EXPECT_GT(expect_no_alarm(OpCode::SOFTMAX, type, 1000, {}, table_softmax).largest_error, 0.98);
}

using Matrix = std::vector<std::vector<float>>;

// m x m^T, in float32.
Matrix sandwich(const Matrix& m, const Matrix& x) {
  const auto times_transposed = [](const Matrix& a, const Matrix& b) {
    Matrix product(a.size(), std::vector<float>(b.size()));
    for (size_t row = 0; row < a.size(); ++row) {
      for (size_t column = 0; column < b.size(); ++column)
        product[row][column] =
            std::inner_product(a[row].begin(), a[row].end(), b[column].begin(), 0.0F);
    }
    return product;
  };
  return times_transposed(m, times_transposed(m, x));
}

// The three transforms that follow from interpolating at `points` and at infinity.
struct Winograd {
  explicit Winograd(const Values& points)
      : size(points.size() + 1), tile(size - 2), output(tile, std::vector<float>(size)) {
    for (size_t p = 0; p < size; ++p) {
      const bool is_finite = p < points.size();
      const auto power = [&](size_t exponent, size_t count) {
        return static_cast<float>(is_finite ? std::pow(points[p], exponent)
                                            : exponent + 1 == count);
      };
      filter.push_back({power(0, 3), power(1, 3), power(2, 3)});
      for (size_t o = 0; o < tile; ++o) output[o][p] = power(o, tile);
      // The coefficients of the polynomial that is 0 at the other points.
      Values polynomial(size);
      polynomial[0] = 1;
      for (size_t q = 0; q < points.size(); ++q) {
        if (q == p) continue;
        for (size_t j = size; j-- > 0;) {
          polynomial[j] = ((j > 0 ? polynomial[j - 1] : 0) - points[q] * polynomial[j]) /
                          (is_finite ? points[p] - points[q] : 1);
        }
      }
      input.emplace_back(size);
      std::ranges::transform(polynomial, input.back().begin(),
                             [](double c) { return static_cast<float>(c); });
    }
  }

  size_t size;
  size_t tile;
  Matrix input;
  Matrix filter;
  Matrix output;
};

// A square of one channel of an NHWC tensor, with 0 outside it.
Matrix patch(const Tensor& tensor, oracle::Coordinates corner, size_t size) {
  Matrix cells(size, std::vector<float>(size));
  for (size_t cell = 0; cell < size * size; ++cell) {
    const int64_t index =
        oracle::index_of(tensor.shape, {corner[0], corner[1] + static_cast<int64_t>(cell / size),
                                        corner[2] + static_cast<int64_t>(cell % size), corner[3]});
    if (index >= 0)
      cells[cell / size][cell % size] = tensor.data.as<float>()[static_cast<size_t>(index)];
  }
  return cells;
}

Outputs winograd_conv(const Winograd& winograd, const Trial& trial) {
  const Node node = trial.node();
  const auto [image, slides, activation] = oracle::conv_ops::conv_geometry(node);
  const Shape& shape = node.output().shape;
  if (node.input(1).shape != Shape{shape[3], 3, 3, image[3]} ||
      slides.height.stride * slides.width.stride * slides.height.dilation * slides.width.dilation >
          1) {
    return {};
  }
  const auto tile = static_cast<int32_t>(winograd.tile);
  const oracle::Interval limits = oracle::activation_limits(activation);
  Values values(node.output().count());
  const Shape tiles{shape[0], (shape[1] + tile - 1) / tile, (shape[2] + tile - 1) / tile, shape[3]};
  oracle::for_each_position(tiles, [&](const oracle::Coordinates& at) {
    Matrix sums(winograd.size, std::vector<float>(winograd.size));
    for (int64_t channel = 0; channel < image[3]; ++channel) {
      const Matrix data =
          sandwich(winograd.input, patch(node.input(0),
                                         {at[0], at[1] * tile - slides.height.leading_padding(),
                                          at[2] * tile - slides.width.leading_padding(), channel},
                                         winograd.size));
      const Matrix weights =
          sandwich(winograd.filter, patch(node.input(1), {at[3], 0, 0, channel}, 3));
      for (size_t row = 0; row < winograd.size; ++row) {
        for (size_t column = 0; column < winograd.size; ++column)
          sums[row][column] += data[row][column] * weights[row][column];
      }
    }
    const Matrix results = sandwich(winograd.output, sums);
    const float bias =
        node.has_input(2) ? node.input(2).data.as<float>()[static_cast<size_t>(at[3])] : 0;
    for (int32_t cell = 0; cell < tile * tile; ++cell) {
      const int64_t index = oracle::index_of(
          shape, {at[0], at[1] * tile + cell / tile, at[2] * tile + cell % tile, at[3]});
      const float result =
          results[static_cast<size_t>(cell / tile)][static_cast<size_t>(cell % tile)] + bias;
      if (index >= 0)
        values[static_cast<size_t>(index)] = std::clamp<double>(result, limits.low, limits.high);
    }
  });
  return stored(node, values);
}

TEST(LegalArithmetic, WinogradPassesWithEachUsualTile) {
  constexpr double kRoot = std::numbers::sqrt2;
  // 2x2 tiles; 4x4 as LiteRT's GPU delegate has them; 4x4 as in the textbooks.
  for (const Values& points : {Values{0, 1, -1}, Values{0, kRoot / 2, -kRoot / 2, kRoot, -kRoot},
                               Values{0, 1, -1, 2, -2}}) {
    const Tally tally = expect_no_alarm(OpCode::CONV_2D, FLOAT32, 800, {},
                                        std::bind_front(winograd_conv, Winograd(points)));
    EXPECT_GT(tally.cases, 10U);
  }
}

constexpr oracle::Criteria kHalf{.is_half_precision = true};

// Rounds to float16, on hardware that keeps denormals or on hardware that does not.
struct Half {
  bool flushes;

  double operator()(double value) const {
    const double rounded = oracle::round_to_half(value);
    return flushes && std::abs(rounded) < 0x1p-14 ? 0 : rounded;
  }
  [[nodiscard]] Values of(DataType type, const Buffer& data) const {
    Values values = to_doubles(type, data);
    std::ranges::transform(values, values.begin(), *this);
    return values;
  }
};

TEST(LegalArithmetic, EveryOpMayStoreItsFloatsInHalfPrecision) {
  for (const OpCases& op : all_ops()) {
    const DataType type = op.types().list().front();
    for (const Half half : {Half{false}, Half{true}}) {
      const Tally tally = expect_no_alarm(op.code, type, 60, kHalf, [&](const Trial& trial) {
        Subgraph graph = trial.graph;
        for (Tensor& tensor : graph.tensors) {
          if (tensor.type == FLOAT32 && !tensor.data.empty())
            tensor.data = from_doubles(FLOAT32, half.of(FLOAT32, tensor.data));
        }
        const Result<Outputs> ran = kernels::run_graph(graph);
        EXPECT_TRUE(ran) << ran.error();
        Outputs outputs = ran.value_or(Outputs{});
        for (size_t i = 0; i < outputs.size(); ++i) {
          if (trial.expectation.outputs[i].type == FLOAT32)
            outputs[i] = from_doubles(FLOAT32, half.of(FLOAT32, outputs[i]));
        }
        return outputs;
      });
      EXPECT_GT(tally.cases, 0U) << op_name(op.code);
    }
  }
}

Outputs half_fully_connected(Half half, const Trial& trial) {
  const Node node = trial.node();
  const Values input = half.of(FLOAT32, node.input(0).data);
  const Values weights = half.of(FLOAT32, node.input(1).data);
  const auto channels = static_cast<size_t>(node.input(1).shape[0]);
  const size_t depth = weights.size() / channels;
  const Values bias = node.has_input(2) ? half.of(FLOAT32, node.input(2).data) : Values(channels);
  const oracle::Interval limits = oracle::activation_limits(
      node.options_or_defaults<schema::FullyConnectedOptionsT>().fused_activation_function);
  Values values(node.output().count());
  for (size_t i = 0; i < values.size(); ++i) {
    double sum = bias[i % channels];
    for (size_t j = 0; j < depth; ++j)
      sum = half(sum + half(input[i / channels * depth + j] * weights[i % channels * depth + j]));
    values[i] = std::clamp(sum, limits.low, limits.high);
  }
  return stored(node, values);
}

Outputs half_softmax(Half half, const Trial& trial) {
  const Node node = trial.node();
  const double beta = half(node.options<schema::SoftmaxOptionsT>()->beta);
  Values values = half.of(FLOAT32, node.input(0).data);
  const auto length = static_cast<size_t>(node.input(0).shape.back());
  for (size_t start = 0; start < values.size(); start += length) {
    const auto row = std::span(values).subspan(start, length);
    const double largest = std::ranges::max(row);
    double total = 0;
    for (double& value : row) {
      value = half(std::exp(half(half(value - largest) * beta)));
      total = half(total + value);
    }
    for (double& value : row) value = half(value * half(1 / total));
  }
  return stored(node, values);
}

Outputs half_hard_swish(Half half, const Trial& trial) {
  Values values = half.of(FLOAT32, trial.node().input(0).data);
  for (double& x : values) x = half(x * std::clamp(half(half(x * half(1.0 / 6)) + 0.5), 0.0, 1.0));
  return stored(trial.node(), values);
}

Outputs half_quantize(Half half, const Trial& trial) {
  const Tensor& output = trial.node().output();
  Values values = half.of(FLOAT32, trial.node().input(0).data);
  for (double& x : values)
    x = std::rint(
        half(half(x * half(1 / output.scale())) + static_cast<double>(output.zero_point())));
  return stored(trial.node(), values);
}

TEST(LegalArithmetic, EveryStepMayRoundToHalfPrecision) {
  using Imitation = Outputs (*)(Half, const Trial&);
  for (const auto& [op, imitation] :
       std::to_array<std::pair<OpCode, Imitation>>({{OpCode::FULLY_CONNECTED, half_fully_connected},
                                                    {OpCode::SOFTMAX, half_softmax},
                                                    {OpCode::HARD_SWISH, half_hard_swish},
                                                    {OpCode::QUANTIZE, half_quantize}})) {
    for (const Half half : {Half{false}, Half{true}}) {
      const Tally tally =
          expect_no_alarm(op, FLOAT32, 300, kHalf, std::bind_front(imitation, half));
      EXPECT_GT(tally.cases, 30U) << op_name(op);
      EXPECT_GT(tally.largest_error, 0.1) << op_name(op);
    }
  }
}

TEST(LegalArithmetic, EachRoundingRulePassesUnderItsTolerance) {
  for (const oracle::RoundingRule rule : oracle::rounding_rules()) {
    // That one is for 16x8 sums alone.
    const bool is_wide = rule.arithmetic == oracle::RoundingRule::Arithmetic::kMultiplier16;
    size_t outside_default = 0;
    const Tally tally = expect_no_alarm(
        OpCode::FULLY_CONNECTED, is_wide ? INT16 : UINT8, 60,
        {.tolerance = oracle::tolerance_for(rule)}, [&](const Trial& trial) {
          const auto expectation = oracle::expect_exactly(rule, trial.node(), trial.expectation);
          if (!expectation) return Outputs{};
          const oracle::ExpectedOutput& exact = expectation->outputs[0];
          Values values(exact.exact.size());
          for (size_t i = 0; i < values.size(); ++i) values[i] = exact.allowed(i).low;
          Outputs outputs = stored(trial.node(), values);
          outside_default += oracle::compare(oracle::expect(trial.node()), outputs).wrong;
          return outputs;
        });
    EXPECT_GT(tally.cases, 0U);
    EXPECT_EQ(outside_default == 0, oracle::stays_in_bounds(rule)) << oracle::rule_name(rule);
  }
}

}  // namespace
}  // namespace litecheck::cases::legal
