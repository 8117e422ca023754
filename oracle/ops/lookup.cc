#include <utility>

#include "model/weight_form.h"
#include "oracle/bounds.h"
#include "oracle/index_range.h"
#include "oracle/movers.h"

// Ops that read slices of a table at indices that come with the data.
namespace litecheck::oracle::lookup_ops {
namespace {

using enum DataType;
constexpr TypeSet kAnyIndexType{INT16, INT32, INT64};

// The table's axes from `first` up to `end` are indexed, and its first `batch_axes` are also the
// first of the indices.
struct Lookup {
  size_t table;
  size_t indices;
  size_t first;
  size_t end;
  size_t batch_axes = 0;
  // The axes of the indices that go into the output.
  Shape positions{};
};

Result<Lookup> gather_lookup(const Node& node) {
  const auto options = node.options_or_defaults<schema::GatherOptionsT>();
  const Tensor& table = node.input(0);
  const Tensor& indices = node.input(1);
  LITECHECK_TRY(require_index_type(indices, kAnyIndexType));
  const Result<size_t> axis = require_axis(options.axis, table.rank());
  LITECHECK_TRY(axis);
  const int32_t shared =
      options.batch_dims < 0 ? options.batch_dims + indices.rank() : options.batch_dims;
  LITECHECK_REQUIRE(shared >= 0 && shared <= indices.rank() && std::cmp_less_equal(shared, *axis),
                    "batch_dims passes the axis, or the rank of the indices");
  const auto own = indices.shape.begin() + shared;
  LITECHECK_REQUIRE(std::equal(indices.shape.begin(), own, table.shape.begin()),
                    "the table and the indices differ in their batches");
  return Lookup{.table = 0,
                .indices = 1,
                .first = *axis,
                .end = *axis + 1,
                .batch_axes = static_cast<size_t>(shared),
                .positions = {own, indices.shape.end()}};
}

Result<Lookup> gather_nd_lookup(const Node& node) {
  const Shape& shape = node.input(1).shape;
  LITECHECK_TRY(require_index_type(node.input(1), kAnyIndexType));
  LITECHECK_REQUIRE(!shape.empty() && shape.back() <= node.input(0).rank(),
                    "the last axis of the indices holds no position in the table");
  LITECHECK_REQUIRE(shape.back() > 0, "{}positions of no indices", kNotJudged);
  return Lookup{.table = 0,
                .indices = 1,
                .first = 0,
                .end = static_cast<size_t>(shape.back()),
                .positions = {shape.begin(), shape.end() - 1}};
}

Result<Lookup> embedding_lookup(const Node& node) {
  LITECHECK_TRY(require_index_type(node.input(0), {INT32}));
  LITECHECK_REQUIRE(node.input(0).rank() == 1 && node.input(1).rank() >= 2,
                    "the indices are no vector, or the table has no rows");
  return Lookup{.table = 1, .indices = 0, .first = 0, .end = 1, .positions = node.input(0).shape};
}

Result<Lookup> lookup_of(const Node& node) {
  if (node.code() == OpCode::GATHER) return gather_lookup(node);
  return node.code() == OpCode::GATHER_ND ? gather_nd_lookup(node) : embedding_lookup(node);
}

bool dequantizes(const Node& node) {
  return node.code() == OpCode::EMBEDDING_LOOKUP && node.output().type == FLOAT32 &&
         TypeSet{INT4, INT8, UINT8}.contains(node.input(1).type);
}

// There is one scale, one for each row, or in int4 one for each block of a row.
Status require_symmetric_table(const Tensor& table) {
  LITECHECK_TRY(require_elements(table));
  const auto& [scales, zero_points, axis, block] = table.quantization;
  LITECHECK_REQUIRE(table.is_quantized(), "{}{} without a scale", kNotJudged,
                    type_name(table.type));
  if (block > 0) {
    LITECHECK_REQUIRE(table.type == INT4 && table.rank() == 2,
                      "{}blocks in anything but an int4 matrix", kNotJudged);
    LITECHECK_REQUIRE(
        table.shape[1] % block == 0 && scales.size() * static_cast<size_t>(block) == table.count(),
        "the rows are not whole blocks with a scale each");
  } else if (scales.size() > 1) {
    LITECHECK_REQUIRE(axis == 0 && std::cmp_equal(scales.size(), table.shape[0]),
                      "the table has several scales, but not one for each row");
  }
  LITECHECK_REQUIRE(zero_points.size() == 1 || zero_points.size() == scales.size(),
                    "the table has {} scales and {} zero points", scales.size(),
                    zero_points.size());
  for (const float scale : scales)
    LITECHECK_REQUIRE(scale > 0 && scale <= FLT_MAX, "a scale is not a positive number");
  for (const int64_t zero_point : zero_points)
    LITECHECK_REQUIRE(zero_point == 0, "{}a hybrid table with a zero point", kNotJudged);
  return {};
}

Result<Inferred> check_lookup(const Node& node) {
  const Result<Lookup> lookup = lookup_of(node);
  LITECHECK_TRY(lookup);
  const Tensor& table = node.input(lookup->table);
  if (dequantizes(node)) {
    LITECHECK_TRY(require_symmetric_table(table));
  } else {
    LITECHECK_REQUIRE(table.type != INT4, "{}an int4 table without a float output", kNotJudged);
    LITECHECK_TRY(require_moved(table, node.output()));
  }
  Indices extents(std::from_range, std::span(table.shape).first(lookup->first));
  extents.append_range(lookup->positions);
  extents.append_range(std::span(table.shape).subspan(lookup->end));
  return inferred_from(extents);
}

Sources map_lookup(const Node& node, size_t /*output*/) {
  const Lookup lookup = *lookup_of(node);
  const std::span<const int32_t> table = node.input(lookup.table).shape;
  const Indices places = selected_places(node, lookup.indices);
  const int64_t rows = element_count(table.first(lookup.first));
  const int64_t rows_in_batch = rows / element_count(table.first(lookup.batch_axes));
  const int64_t row_size = element_count(table.subspan(lookup.first));
  const int64_t slice = element_count(table.subspan(lookup.end));
  const auto tuples = static_cast<size_t>(element_count(lookup.positions));
  Sources sources;
  sources.reserve(node.output().count());
  for (int64_t row = 0; row < rows; ++row) {
    const auto batch = static_cast<size_t>(row / rows_in_batch);
    for (const int64_t place : std::span(places).subspan(batch * tuples, tuples)) {
      if (place < 0) {
        sources.resize(sources.size() + static_cast<size_t>(slice), kZero);
      } else {
        append_run(sources, row * row_size + place * slice, slice);
      }
    }
  }
  return sources;
}

// `combine(code, scale)` for each result of a lookup that dequantizes. The bytes of a uint8 table
// are int8 codes, as in all hybrid ops.
std::vector<double> from_codes(const Node& node, double (*combine)(double code, double scale)) {
  if (node.output().count() == 0) return {};
  const Tensor& table = node.input(1);
  const std::vector<float>& scales = table.quantization.scales;
  const size_t run = scale_run(table);
  std::vector<double> results;
  results.reserve(node.output().count());
  for (const int64_t source : map_lookup(node, 0)) {
    const auto i = static_cast<size_t>(std::max<int64_t>(source, 0));
    const int8_t code =
        table.type == INT4 ? int4_at(table.data.bytes().data(), i) : table.data.as<int8_t>()[i];
    results.push_back(combine(code, scales[i / run]));
  }
  return results;
}

RealOutputs evaluate_embedding(const Node& node) {
  if (!dequantizes(node)) return move_data(node, map_lookup);
  return only({from_codes(node, [](double code, double scale) { return code * scale; })});
}

std::vector<double> embedding_half_errors(const Node& node) {
  return dequantizes(node) ? from_codes(node, half_product_error)
                           : std::vector<double>(node.output().count());
}

Allowance allow_lookup(const Node& node, size_t /*output*/) {
  // A code is exact as a float, so dequantizing is one multiplication.
  Allowance allowance{.relative = dequantizes(node) ? kFloatUlp : 0};
  // TensorFlow refuses one on a CPU and gives zeros on a GPU.
  allowance.standing.extreme_if(
      std::ranges::contains(selected_places(node, lookup_of(node)->indices), -1),
      "an index out of range");
  return allowance;
}

}  // namespace

std::vector<Rule> rows() {
  constexpr Operand kPositions{Role::kIndices};
  return {
      mover<map_lookup>(OpCode::GATHER, {kDataOperand, kPositions}, kNumericTypes, check_lookup,
                        allow_lookup),
      mover<map_lookup>(OpCode::GATHER_ND, {kDataOperand, kPositions}, kNumericTypes, check_lookup,
                        allow_lookup),
      {OpCode::EMBEDDING_LOOKUP,
       {kPositions, kDataOperand},
       kNumericTypes | TypeSet{INT4},
       check_lookup,
       evaluate_embedding,
       allow_lookup,
       kMovesData,
       embedding_half_errors},
  };
}

}  // namespace litecheck::oracle::lookup_ops
