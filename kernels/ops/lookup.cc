#include <cmath>
#include <utility>

#include "kernels/index_operands.h"
#include "kernels/operands.h"
#include "model/weight_form.h"

// Ops that read slices of a table at indices that come with the data.
namespace litecheck::kernels::lookup_ops {
namespace {

using enum DataType;
constexpr TypeSet kAnyIndexType{INT16, INT32, INT64};

// The table is seen as [batches, outer, indexed..., slice], and each batch has tuples of its own.
struct Lookup {
  size_t table;
  LateIndices indices;
  Shape indexed;
  size_t tuples;
  size_t slice_elements;
  size_t batches = 1;
  size_t outer = 1;
};

Eval bind_lookup(const Node& node, Lookup lookup) {
  // An empty output reads nothing, however many indices there are.
  if (node.output().count() == 0) lookup.batches = 0;
  const size_t slice = lookup.slice_elements * element_size(node.output().type);
  const size_t block = size_between(lookup.indexed, 0) * slice;
  return [lookup = std::move(lookup), slice, block](const Operands& operands) -> EvalStatus {
    const auto* table = operands.input<uint8_t>(lookup.table);
    auto* output = operands.output<uint8_t>();
    for (size_t row = 0; row < lookup.batches * lookup.outer; ++row) {
      const size_t first = row / lookup.outer * lookup.tuples;
      for (size_t tuple = first; tuple < first + lookup.tuples; ++tuple) {
        const auto place = lookup.indices.locate(operands, tuple, lookup.indexed);
        LITECHECK_TRY(place);
        output = std::copy_n(table + row * block + *place * slice, slice, output);
      }
    }
    return {};
  };
}

Result<Eval> prepare_gather(const Node& node, Rounding /*rounding*/) {
  const Tensor& table = node.input(0);
  const Shape& positions = node.input(1).shape;
  LITECHECK_TRY(check_moved(table, node.output()));
  const Result<LateIndices> indices = late_indices(node, 1, kAnyIndexType);
  LITECHECK_TRY(indices);
  const auto options = node.options_or_defaults<schema::GatherOptionsT>();
  const Result<size_t> axis = resolve_axis(options.axis, table);
  LITECHECK_TRY(axis);
  const int64_t leading = options.batch_dims + (options.batch_dims < 0 ? std::ssize(positions) : 0);
  LITECHECK_REQUIRE(leading >= 0 && std::cmp_less_equal(leading, std::min(*axis, positions.size())),
                    "batch_dims is out of range");
  const auto batch_axes = static_cast<size_t>(leading);
  LITECHECK_REQUIRE(std::equal(positions.begin(), positions.begin() + leading, table.shape.begin()),
                    "the table and the indices differ in their batches");
  Shape shape(std::from_range, std::span(table.shape).first(*axis));
  shape.append_range(std::span(positions).subspan(batch_axes));
  shape.append_range(std::span(table.shape).subspan(*axis + 1));
  LITECHECK_TRY(check_shape(node.output(), shape));
  return bind_lookup(node, {.table = 0,
                            .indices = *indices,
                            .indexed = {table.shape[*axis]},
                            .tuples = size_between(positions, batch_axes),
                            .slice_elements = size_between(table.shape, *axis + 1),
                            .batches = size_between(positions, 0, batch_axes),
                            .outer = size_between(table.shape, batch_axes, *axis)});
}

Result<Eval> prepare_gather_nd(const Node& node, Rounding /*rounding*/) {
  const Tensor& table = node.input(0);
  LITECHECK_TRY(check_moved(table, node.output()));
  const Result<LateIndices> indices = late_indices(node, 1, kAnyIndexType);
  LITECHECK_TRY(indices);
  Shape shape = node.input(1).shape;
  LITECHECK_REQUIRE(!shape.empty() && shape.back() >= 1 && shape.back() <= table.rank(),
                    "the last axis of the indices must hold a position in the table");
  const auto depth = static_cast<size_t>(shape.back());
  shape.pop_back();
  const size_t tuples = size_between(shape, 0);
  shape.append_range(std::span(table.shape).subspan(depth));
  LITECHECK_TRY(check_shape(node.output(), shape));
  return bind_lookup(node, {.table = 0,
                            .indices = *indices,
                            .indexed = Shape(std::from_range, std::span(table.shape).first(depth)),
                            .tuples = tuples,
                            .slice_elements = size_between(table.shape, depth)});
}

Status check_symmetric_table(const Tensor& table) {
  const auto& [scales, zero_points, axis, block] = table.quantization;
  LITECHECK_REQUIRE(table.count() > 0, "the table is empty");
  const bool fits =
      block > 0
          ? table.type == INT4 && table.rank() == 2 && table.shape[1] % block == 0 &&
                scales.size() == table.count() / static_cast<size_t>(block)
          : scales.size() == 1 || (axis == 0 && std::cmp_equal(scales.size(), table.shape[0]));
  LITECHECK_REQUIRE(fits, "the table needs one scale, or one for each row or block");
  LITECHECK_REQUIRE(
      std::ranges::all_of(scales, [](float scale) { return std::isfinite(scale) && scale > 0; }),
      "a scale is not positive and finite");
  LITECHECK_REQUIRE((zero_points.size() == 1 || zero_points.size() == scales.size()) &&
                        std::ranges::count(zero_points, 0) == std::ssize(zero_points),
                    "the table's zero points must be 0");
  return {};
}

// The bytes of a uint8 table are int8 codes, as in all hybrid ops.
Result<Eval> bind_dequantizing(const Node& node, Lookup lookup) {
  const Tensor& table = node.input(lookup.table);
  LITECHECK_TRY(check_symmetric_table(table));
  return [lookup = std::move(lookup), scales = table.quantization.scales, run = scale_run(table),
          is_packed = table.type == INT4](const Operands& operands) -> EvalStatus {
    const auto* bytes = operands.input<uint8_t>(lookup.table);
    auto* output = operands.output<float>();
    for (size_t tuple = 0; tuple < lookup.tuples; ++tuple) {
      const auto row = lookup.indices.locate(operands, tuple, lookup.indexed);
      LITECHECK_TRY(row);
      const size_t first = *row * lookup.slice_elements;
      for (size_t i = first; i < first + lookup.slice_elements; ++i) {
        const int8_t code = is_packed ? int4_at(bytes, i) : static_cast<int8_t>(bytes[i]);
        *output++ = static_cast<float>(code) * scales[i / run];
      }
    }
    return {};
  };
}

Result<Eval> prepare_embedding_lookup(const Node& node, Rounding /*rounding*/) {
  const Tensor& table = node.input(1);
  const Result<LateIndices> indices = late_indices(node, 0, {INT32});
  LITECHECK_TRY(indices);
  LITECHECK_REQUIRE(node.input(0).rank() == 1 && table.rank() >= 2,
                    "it needs a vector of indices and a table of rank 2 or more");
  Shape shape = table.shape;
  shape[0] = node.input(0).shape[0];
  LITECHECK_TRY(check_shape(node.output(), shape));
  Lookup lookup{.table = 1,
                .indices = *indices,
                .indexed = {table.shape[0]},
                .tuples = node.input(0).count(),
                .slice_elements = size_between(shape, 1)};
  if (node.output().type == FLOAT32 && TypeSet{INT4, INT8, UINT8}.contains(table.type))
    return bind_dequantizing(node, std::move(lookup));
  LITECHECK_REQUIRE(table.type != INT4, "an int4 table needs a float32 output");
  LITECHECK_TRY(check_moved(table, node.output()));
  return bind_lookup(node, std::move(lookup));
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr Operand kPositions{Role::kIndices};
  return {
      {OpCode::GATHER, {kDataOperand, kPositions}, kNumericTypes, prepare_gather},
      {OpCode::GATHER_ND, {kDataOperand, kPositions}, kNumericTypes, prepare_gather_nd},
      {OpCode::EMBEDDING_LOOKUP,
       {kPositions, kDataOperand},
       kNumericTypes | TypeSet{INT4},
       prepare_embedding_lookup},
  };
}

}  // namespace litecheck::kernels::lookup_ops
