#include "oracle/slopes.h"

#include <cmath>
#include <ranges>

#include "oracle/coordinates.h"
#include "oracle/values.h"

namespace litecheck::oracle {
namespace {

using Reals = std::vector<double>;

bool is_one_of(OpCode code, std::initializer_list<OpCode> codes) {
  return std::ranges::contains(codes, code);
}

// The most that a result moves when no element moves by more than 1; 0 if there is no such number.
double steepest_slope(OpCode code) {
  using enum OpCode;
  if (is_one_of(code, {SIN, COS, L2_POOL_2D})) return 1;
  if (code == GELU) return 1.13;
  return code == HARD_SWISH ? 1.5 : 0;
}

// With a scale for each channel, where it has them.
Reals real_magnitudes(const Tensor& tensor) {
  const std::vector<float>& scales = tensor.quantization.scales;
  if (!tensor.is_quantized() || scales.size() == 1) return magnitudes(real_values(tensor));
  Reals values = to_doubles(tensor.type, tensor.data);
  const auto run = static_cast<size_t>(element_count(
      std::span(tensor.shape).subspan(static_cast<size_t>(tensor.quantization.axis) + 1)));
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = std::abs(values[i]) * scales[i / run % scales.size()];
  return values;
}

// The node's sums of products, in float32 and on other operands. One that is not given is 0.
Reals sums_of(const Node& node, std::initializer_list<std::pair<size_t, const Reals*>> operands) {
  const Rule& rule = *find_rule(node.code());
  std::vector<Tensor> inputs;
  for (size_t i = 0; i < node.input_count() && node.has_input(i); ++i) {
    Tensor& input = inputs.emplace_back(node.input(i));
    if (rule.operands[i].role == Role::kIndices) continue;
    const auto* given = std::ranges::find(operands, i, &std::pair<size_t, const Reals*>::first);
    const bool is_given = given != operands.end() && !given->second->empty();
    input = {DataType::FLOAT32,
             input.shape,
             {},
             from_doubles(DataType::FLOAT32, is_given ? *given->second : Reals(input.count()))};
  }
  const Subgraph twin =
      single_op_graph({.code = node.code(),
                       .options = node.op().options,
                       .custom_options = node.op().custom_options},
                      std::move(inputs), {{DataType::FLOAT32, node.output().shape}});
  return std::move(rule.evaluate(only_node(twin)).front().values);
}

// (x + dx)(w + dw) - xw is dx (w + dw) + x dw.
Result<Reals> spread_of_products(const Node& node, const Radii& radii) {
  const OperandList& operands = find_rule(node.code())->operands;
  const size_t data = operands.data_index();
  const size_t weights = operands.find(Role::kWeights).value_or(1);
  const size_t bias = operands.find(Role::kBias).value_or(node.input_count());
  const Reals bias_radii = bias < radii.size() ? radii[bias] : Reals{};
  const Tensor& filter = node.input(weights);
  LITECHECK_REQUIRE(has_values(filter.type) && filter.quantization.block_size == 0 &&
                        filter.sparsity.empty() &&
                        (bias_radii.empty() || is_float(node.input(bias).type)),
                    "its weights are packed, or its bias is rounded");
  Reals reach = real_magnitudes(filter);
  for (auto&& [weight, radius] : std::views::zip(reach, radii[weights])) weight += radius;
  Reals sums = sums_of(node, {{data, &radii[data]}, {weights, &reach}, {bias, &bias_radii}});
  if (radii[weights].empty()) return sums;
  const Reals inputs = real_magnitudes(node.input(data));
  std::ranges::transform(sums, sums_of(node, {{data, &inputs}, {weights, &radii[weights]}}),
                         sums.begin(), std::plus{});
  return sums;
}

// A result is at most its own largest term over the smallest sum, and the other way round.
Reals spread_of_softmax(const Node& node, const Reals& radii) {
  const double beta =
      node.code() == OpCode::SOFTMAX ? node.options_or_defaults<schema::SoftmaxOptionsT>().beta : 1;
  Reals spreads = real_values(node.input(0));
  const auto depth = static_cast<size_t>(node.input(0).shape.back());
  for (size_t first = 0; first < spreads.size(); first += depth) {
    const std::span row = std::span(spreads).subspan(first, depth);
    for (double& value : row) value *= beta;
    const double top = std::ranges::max(row);
    const auto term = [&](size_t i, double side) {
      return std::exp(row[i] - top + side * std::abs(beta) * radii[first + i]);
    };
    Interval sum{0, 0};
    for (size_t i = 0; i < depth; ++i) sum = {sum.low + term(i, -1), sum.high + term(i, 1)};
    for (size_t i = 0; i < depth; ++i)
      row[i] = node.code() == OpCode::LOG_SOFTMAX
                   ? radii[first + i] + std::log(sum.high / sum.low)
                   : std::fmin(term(i, 1) / sum.low - term(i, -1) / sum.high, 1);
  }
  return spreads;
}

// (d + r)^2 - d^2, for a difference d that may be off by r.
Reals spread_of_squares(const Node& node, const Radii& radii) {
  const auto each = [&](size_t input, Reals values) {
    values.resize(node.input(input).count());
    return stretched(std::move(values), node.input(input).shape, node.output().shape);
  };
  return std::views::zip_transform(
             [](double left, double right, double first, double second) {
               return (2 * std::abs(left - right) + first + second) * (first + second);
             },
             each(0, real_values(node.input(0))), each(1, real_values(node.input(1))),
             each(0, radii[0]), each(1, radii[1])) |
         std::ranges::to<Reals>();
}

}  // namespace

bool has_ties(const Node& node) {
  const Rule& rule = *find_rule(node.code());
  return rule.follow != nullptr && !rule.operands.find(Role::kState) &&
         (node.output_count() > 1 || has_denormal(node.input(0)));
}

Slope slope_of(const Node& node) {
  using enum OpCode;
  const OpCode code = node.code();
  const Rule& rule = *find_rule(code);
  if (rule.operands.find(Role::kState) || has_ties(node)) return Slope::kUnknown;
  if (rule.traits.sums_products || steepest_slope(code) > 0 ||
      is_one_of(code, {SOFTMAX, LOG_SOFTMAX, SQUARED_DIFFERENCE}))
    return Slope::kBounded;
  if (is_one_of(code, {ARG_MAX, ARG_MIN})) return Slope::kPicks;
  // Between integer types a cast wraps.
  if (code == CAST)
    return is_float(node.input(0).type) || is_float(node.output().type) ? Slope::kMonotone
                                                                        : Slope::kUnknown;
  if (rule.traits.clamp != Activation::NONE ||
      is_one_of(code, {ADD,         SUB,        MUL,         DIV,        FLOOR_DIV, MAXIMUM,
                       MINIMUM,     PRELU,      LESS,        LESS_EQUAL, GREATER,   GREATER_EQUAL,
                       LOGICAL_AND, LOGICAL_OR, LOGICAL_NOT, RELU,       RELU6,     RELU_N1_TO_1,
                       RELU_0_TO_1, LEAKY_RELU, LOGISTIC,    TANH,       NEG,       ABS,
                       SQUARE,      SQRT,       RSQRT,       EXP,        LOG,       ELU,
                       CEIL,        FLOOR,      ROUND,       SIGN,       QUANTIZE,  DEQUANTIZE}))
    return Slope::kMonotone;
  const bool only_moves = rule.traits.shares_quantization && rule.traits.takes_nan &&
                          rule.traits.takes_infinity && rule.half_errors == nullptr;
  return only_moves || is_one_of(code, {MEAN, SUM, CUMSUM, ADD_N, REDUCE_MAX, REDUCE_MIN,
                                        REDUCE_ALL, REDUCE_ANY, AVERAGE_POOL_2D, MAX_POOL_2D,
                                        RESIZE_BILINEAR, RESIZE_NEAREST_NEIGHBOR, CONCATENATION,
                                        PAD, PADV2, SELECT, SELECT_V2, SHAPE, ZEROS_LIKE})
             ? Slope::kRising
             : Slope::kUnknown;
}

Result<std::vector<double>> spread(const Node& node, const Radii& radii) {
  if (find_rule(node.code())->traits.sums_products) return spread_of_products(node, radii);
  if (is_one_of(node.code(), {OpCode::SOFTMAX, OpCode::LOG_SOFTMAX}))
    return spread_of_softmax(node, radii[0]);
  if (node.code() == OpCode::SQUARED_DIFFERENCE) return spread_of_squares(node, radii);
  Reals spreads = node.code() == OpCode::L2_POOL_2D
                      ? Reals(node.output().count(), largest_magnitude(radii[0]))
                      : radii[0];
  for (double& one : spreads) one *= steepest_slope(node.code());
  return spreads;
}

}  // namespace litecheck::oracle
