#include "oracle/channel_slices.h"
#include "oracle/coordinates.h"
#include "oracle/validity.h"
#include "oracle/weighted.h"

// FULLY_CONNECTED and BATCH_MATMUL.
namespace litecheck::oracle::matmul_ops {
namespace {

using Values = std::vector<double>;

WeightedSum layer_sum(const Node& node) {
  return {
      node.input(0),
      node.input(1),
      node.optional_input(2),
      node.output(),
      static_cast<double>(node.input(1).shape[1]),
      node.options_or_defaults<schema::FullyConnectedOptionsT>().fused_activation_function,
      0,
      // LiteRT's kernel for int4 ignores the option.
      {.length = static_cast<size_t>(node.input(1).shape[1]),
       .is_asymmetric = asks_for_asymmetric_inputs(node) && node.input(1).type != DataType::INT4}};
}

Result<Inferred> check_fully_connected(const Node& node) {
  const auto options = node.options_or_defaults<schema::FullyConnectedOptionsT>();
  LITECHECK_REQUIRE(options.weights_format == 0, "{}shuffled weights", kNotJudged);
  const Shape& input = node.input(0).shape;
  const Shape& weights = node.input(1).shape;
  LITECHECK_REQUIRE(weights.size() == 2, "the weights are no matrix");
  LITECHECK_REQUIRE(!input.empty(), "{}this op on a scalar", kNotJudged);
  // LiteRT takes any pair of quantized types, and has a kernel for uint8 to int16.
  const DataType from = node.input(0).type;
  const DataType to = node.output().type;
  const bool is_mixed = from != to && holds_codes(from) && holds_codes(to);
  LITECHECK_REQUIRE(!is_mixed || (from == DataType::UINT8 && to == DataType::INT16),
                    "{}this op from {} to {}", kNotJudged, type_name(from), type_name(to));
  LITECHECK_TRY(require_weighted(node.code(), layer_sum(node), is_mixed ? to : from));
  // Rows without values can be counted only by the input's shape.
  const bool must_end_in_row = options.keep_num_dims || weights[1] == 0;
  LITECHECK_REQUIRE(
      must_end_in_row ? input.back() == weights[1] : element_count(input) % weights[1] == 0,
      "the input does not divide into rows of the weights' depth");
  const Shape leading(input.begin(), input.end() - 1);
  const int64_t rows = must_end_in_row ? element_count(leading) : element_count(input) / weights[1];
  Indices extents = options.keep_num_dims ? Indices(leading.begin(), leading.end()) : Indices{rows};
  extents.push_back(weights[0]);
  const Result<Shape> shape = require_extents(extents);
  LITECHECK_TRY(shape);
  return Inferred{{*shape}, static_cast<double>(weights[1])};
}

void accumulate_layer(const Node& node, const Values& input, const Values& weights, Values& sums) {
  if (input.empty()) return;
  const Shape& shape = node.input(1).shape;
  multiply_into(input, transposed(weights, static_cast<size_t>(shape[0])),
                static_cast<size_t>(shape[1]), sums.data());
}

Allowance allow_fully_connected(const Node& node, size_t /*output*/) {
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
  if (operand == 0 ? options.adj_x : options.adj_y) std::swap(shape.back(), shape.rbegin()[1]);
  return shape;
}

WeightedSum product_sum(const Node& node) {
  const auto options = node.options_or_defaults<schema::BatchMatMulOptionsT>();
  return {node.input(0),
          node.input(1),
          nullptr,
          node.output(),
          static_cast<double>(oriented(node, 0).back()),
          Activation::NONE,
          node.input(1).rank() - (options.adj_y ? 2 : 1),
          {.length = static_cast<size_t>(oriented(node, 0).back()),
           .stride = static_cast<size_t>(options.adj_x ? node.input(0).shape.back() : 1),
           .is_asymmetric = options.asymmetric_quantize_inputs}};
}

Status require_product_types(const Node& node) {
  const DataType type = node.input(0).type;
  if (is_hybrid(node.input(0), node.input(1)))
    return require_weighted(node.code(), product_sum(node), type);
  LITECHECK_TRY(require_activation(node.input(0), find_rule(node.code())->types - kNarrowWeights));
  LITECHECK_REQUIRE(node.input(1).quantization.block_size == 0, "{}a product in blocks",
                    kNotJudged);
  const bool is_16x8 = type == DataType::INT16 && node.input(1).type == DataType::INT8;
  LITECHECK_REQUIRE((node.input(1).type == type || is_16x8) && node.output().type == type,
                    "{}a product of mixed types", kNotJudged);
  LITECHECK_TRY(require_activation(node.input(1)));
  LITECHECK_TRY(require_activation(node.output()));
  LITECHECK_REQUIRE(!is_16x8 || node.input(1).zero_point() == 0, "16x8 weights have a zero point");
  return {};
}

Result<Inferred> check_batch_matmul(const Node& node) {
  LITECHECK_REQUIRE(node.input(0).rank() >= 2 && node.input(1).rank() >= 2,
                    "an operand holds no matrix");
  LITECHECK_TRY(require_product_types(node));
  const Shape left = oriented(node, 0);
  const Shape right = oriented(node, 1);
  LITECHECK_REQUIRE(left.back() == right.rbegin()[1], "the matrices differ in depth");
  Result<Shape> shape =
      require_broadcast({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
  LITECHECK_TRY(shape);
  shape->insert(shape->end(), {left.rbegin()[1], right.back()});
  return Inferred{{*shape}, static_cast<double>(left.back())};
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
  const bool is_transposed = operand == 0 ? options.adj_x : options.adj_y;
  return is_transposed ? transposed(matrix, rows) : Values(matrix.begin(), matrix.end());
}

void accumulate_product(const Node& node, const Values& left, const Values& right, Values& sums) {
  if (left.empty() || right.empty()) return;
  const Shape& output = node.output().shape;
  const Shape batches(output.begin(), output.end() - 2);
  const auto depth = static_cast<size_t>(oriented(node, 0).back());
  for_each_position(batches, [&](const Coordinates& at) {
    multiply_into(matrix_at(node, 0, left, batches, at), matrix_at(node, 1, right, batches, at),
                  depth, sums.data() + index_of(batches, at) * output.back() * output.rbegin()[1]);
  });
}

Allowance allow_batch_matmul(const Node& node, size_t /*output*/) {
  return allow_weighted(product_sum(node));
}

template <auto SumOf, auto Accumulator>
RealOutputs evaluate_whole(const Node& node) {
  return only(evaluate_weighted(SumOf(node), std::bind_front(Accumulator, node)));
}

RealOutputs evaluate_fully_connected(const Node& node) {
  return evaluate_in_slices(node, evaluate_whole<layer_sum, accumulate_layer>);
}

template <auto SumOf, auto Accumulator, auto Evaluate = evaluate_whole<SumOf, Accumulator>>
Rule row(OpCode code, const OperandList& operands, TypeSet types, Rule::Check check,
         decltype(Rule::allow) allow) {
  return {code,
          operands,
          types,
          check,
          Evaluate,
          allow,
          kSumsProducts,
          [](const Node& node) {
            return weighted_errors(kFloat16, SumOf(node), std::bind_front(Accumulator, node));
          },
          kWeightedRequantizer};
}

}  // namespace

std::vector<Rule> rows() {
  return {
      row<layer_sum, accumulate_layer, evaluate_fully_connected>(
          OpCode::FULLY_CONNECTED, kDataWeightsAndBias, kFloatAndQuantized | kNarrowWeights,
          check_fully_connected, allow_fully_connected),
      row<product_sum, accumulate_product>(
          OpCode::BATCH_MATMUL, kTwoInputs,
          (kFloatAndQuantized - TypeSet{DataType::UINT8}) | TypeSet{kHybrid}, check_batch_matmul,
          allow_batch_matmul),
  };
}

}  // namespace litecheck::oracle::matmul_ops
