#include "oracle/coordinates.h"
#include "oracle/validity.h"
#include "oracle/weighted.h"

// FULLY_CONNECTED and BATCH_MATMUL.
namespace litecheck::oracle {
namespace {

using Values = std::vector<double>;

// Adds [rows, depth] times [depth, columns] into `sums`.
void multiply_into(std::span<const double> left, std::span<const double> right, size_t depth,
                   double* sums) {
  const size_t columns = right.size() / depth;
  for (size_t row = 0; row < left.size() / depth; ++row) {
    for (size_t i = 0; i < depth; ++i)
      add_scaled(sums + row * columns, left[row * depth + i], &right[i * columns], columns);
  }
}

WeightedSum layer_sum(const Node& node) {
  return {node.input(0),
          node.input(1),
          node.has_input(2) ? &node.input(2) : nullptr,
          node.output(),
          static_cast<double>(node.input(1).shape[1]),
          node.options_or_defaults<schema::FullyConnectedOptionsT>().activation};
}

Result<Signature> check_fully_connected(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 2, .optional_inputs = 1}));
  const auto options = node.options_or_defaults<schema::FullyConnectedOptionsT>();
  LITECHECK_REQUIRE(options.weights_format == 0, "{}shuffled weights", kNotJudged);
  const Shape& input = node.input(0).shape;
  const Shape& weights = node.input(1).shape;
  LITECHECK_REQUIRE(weights.size() == 2 && !input.empty(),
                    "the weights are no matrix, or the input is a scalar");
  LITECHECK_TRY(require_weighted(layer_sum(node), 0));
  const int64_t along = options.keeps_rank ? input.back() : element_count(input);
  LITECHECK_REQUIRE(options.keeps_rank ? along == weights[1] : along % weights[1] == 0,
                    "the input does not divide into rows of the weights' depth");
  Indices extents =
      options.keeps_rank ? Indices(input.begin(), input.end() - 1) : Indices{along / weights[1]};
  extents.push_back(weights[0]);
  const Result<Shape> shape = require_extents(extents);
  LITECHECK_TRY(shape);
  return Signature{{*shape}, static_cast<double>(weights[1])};
}

RealOutputs evaluate_fully_connected(const Node& node) {
  const Shape& shape = node.input(1).shape;
  return evaluate_weighted(
      layer_sum(node), [&](const Values& input, const Values& weights, Values& sums) {
        multiply_into(input, transposed(weights, static_cast<size_t>(shape[0])),
                      static_cast<size_t>(shape[1]), sums.data());
      });
}

Allowance allow_fully_connected(const Node& node) {
  Allowance allowance = allow_weighted(layer_sum(node));
  allowance.always_saturates = node.input(0).type == DataType::INT16;
  allowance.standing.edge_if(
      node.input(1).type == DataType::INT8 && node.input(1).zero_point() != 0,
      "int8 weights with a zero point");
  return allowance;
}

// An operand's shape as it is multiplied: with its last two axes swapped, if the options say so.
Shape oriented(const Node& node, size_t operand) {
  const auto options = node.options_or_defaults<schema::BatchMatMulOptionsT>();
  Shape shape = node.input(operand).shape;
  if (operand == 0 ? options.transposes_left : options.transposes_right)
    std::swap(shape.back(), shape.rbegin()[1]);
  return shape;
}

WeightedSum product_sum(const Node& node) {
  return {node.input(0),
          node.input(1),
          nullptr,
          node.output(),
          static_cast<double>(oriented(node, 0).back()),
          Activation::NONE};
}

Result<Signature> check_batch_matmul(const Node& node) {
  LITECHECK_TRY(require_arity(node, {.inputs = 2}));
  const DataType type = node.input(0).type;
  LITECHECK_TRY(
      require_activation(node.input(0), {DataType::FLOAT32, DataType::INT8, DataType::INT16}));
  LITECHECK_REQUIRE(node.input(1).type == type && node.output().type == type,
                    "{}a product of mixed types", kNotJudged);
  LITECHECK_TRY(require_activation(node.input(1), {type}));
  LITECHECK_TRY(require_activation(node.output(), {type}));
  for (const size_t operand : {0U, 1U}) {
    LITECHECK_REQUIRE(node.input(operand).rank() >= 2 && node.input(operand).count() > 0,
                      "an operand holds no matrix");
  }
  const Shape left = oriented(node, 0);
  const Shape right = oriented(node, 1);
  LITECHECK_REQUIRE(left.back() == right.rbegin()[1], "the matrices differ in depth");
  Result<Shape> shape =
      require_broadcast({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
  LITECHECK_TRY(shape);
  shape->insert(shape->end(), {left.rbegin()[1], right.back()});
  return Signature{{*shape}, static_cast<double>(left.back())};
}

// The operand's matrix, as it is multiplied, for one position among the output's batches.
Values matrix_at(const Node& node, size_t operand, const Values& values, const Shape& batches,
                 Coordinates at) {
  const Shape& stored = node.input(operand).shape;
  const Shape own(stored.begin(), stored.end() - 2);
  Coordinates mine{};
  for (size_t axis = 0; axis < own.size(); ++axis)
    mine[axis] = at[axis + batches.size() - own.size()] % own[axis];
  const auto rows = static_cast<size_t>(stored.rbegin()[1]);
  const size_t size = rows * static_cast<size_t>(stored.back());
  const auto matrix =
      std::span(values).subspan(static_cast<size_t>(index_of(own, mine)) * size, size);
  const auto options = node.options_or_defaults<schema::BatchMatMulOptionsT>();
  const bool is_transposed = operand == 0 ? options.transposes_left : options.transposes_right;
  return is_transposed ? transposed(matrix, rows) : Values(matrix.begin(), matrix.end());
}

RealOutputs evaluate_batch_matmul(const Node& node) {
  const Shape& output = node.output().shape;
  const Shape batches(output.begin(), output.end() - 2);
  const auto depth = static_cast<size_t>(oriented(node, 0).back());
  return evaluate_weighted(
      product_sum(node), [&](const Values& left, const Values& right, Values& sums) {
        for_each_position(batches, [&](const Coordinates& at) {
          multiply_into(matrix_at(node, 0, left, batches, at),
                        matrix_at(node, 1, right, batches, at), depth,
                        sums.data() + index_of(batches, at) * output.back() * output.rbegin()[1]);
        });
      });
}

}  // namespace

Rule fully_connected_rule(OpCode code) {
  return {code,
          check_fully_connected,
          evaluate_fully_connected,
          allow_fully_connected,
          {Traits::Weights{0, 2}}};
}

Rule batch_matmul_rule(OpCode code) {
  return {code, check_batch_matmul, evaluate_batch_matmul,
          [](const Node& node) { return allow_weighted(product_sum(node)); }};
}

}  // namespace litecheck::oracle
