#include <cmath>
#include <cstring>

#include "kernels/index_operands.h"
#include "kernels/operands.h"

// Ops whose results are shapes or sequences of indices.
namespace litecheck::kernels::shapes_ops {
namespace {

// Bytes are little-endian, so those of an int32 are the first of an int64.
void store_integer(const Operands& operands, size_t size, size_t index, int64_t value) {
  std::memcpy(operands.output<uint8_t>() + index * size, &value, size);
}

Result<Eval> prepare_shape(const Node& node, Rounding /*rounding*/) {
  const DataType type = node.options_or_defaults<schema::ShapeOptionsT>().out_type;
  LITECHECK_REQUIRE(kWideIndexTypes.contains(type), "out_type must be int32 or int64");
  LITECHECK_TRY(check_activation_of(node.output(), type));
  LITECHECK_TRY(check_shape(node.output(), {node.input(0).rank()}));
  return [shape = node.input(0).shape, size = element_size(type)](const Operands& operands) {
    for (size_t axis = 0; axis < shape.size(); ++axis)
      store_integer(operands, size, axis, shape[axis]);
    return EvalStatus{};
  };
}

Result<Eval> prepare_rank(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_activation_of(node.output(), DataType::INT32));
  LITECHECK_TRY(check_shape(node.output(), {}));
  return [rank = node.input(0).rank()](const Operands& operands) {
    *operands.output<int32_t>() = rank;
    return EvalStatus{};
  };
}

Result<Eval> prepare_broadcast_args(const Node& node, Rounding /*rounding*/) {
  const DataType type = node.input(0).type;
  for (const Tensor* tensor : {&node.input(0), &node.input(1), &node.output()}) {
    LITECHECK_TRY(check_activation_of(*tensor, type));
    LITECHECK_REQUIRE(tensor->rank() == 1, "a shape must be a vector");
  }
  const std::array ranks{node.input(0).count(), node.input(1).count()};
  const size_t rank = std::max(ranks[0], ranks[1]);
  LITECHECK_TRY(check_shape(node.output(), {static_cast<int32_t>(rank)}));
  return [type, ranks, rank](const Operands& operands) -> EvalStatus {
    for (size_t distance = 1; distance <= rank; ++distance) {
      const auto extent_of = [&](size_t side) {
        return distance > ranks[side]
                   ? 1
                   : LateIndices{side, type}.at(operands, ranks[side] - distance);
      };
      const int64_t left = extent_of(0);
      const int64_t right = extent_of(1);
      if (left < 0 || right < 0 || (left != right && left != 1 && right != 1))
        return std::unexpected("the shapes do not broadcast");
      store_integer(operands, element_size(type), rank - distance, left == 1 ? right : left);
    }
    return {};
  };
}

Result<Eval> prepare_float_range(const Node& node) {
  const auto value_of = [&](size_t i) { return node.input(i).data.as<float>()[0]; };
  const float start = value_of(0);
  const float limit = value_of(1);
  const float delta = value_of(2);
  LITECHECK_REQUIRE(
      std::isfinite(delta) && (delta > 0 ? start <= limit : delta < 0 && start >= limit),
      "the steps do not lead to the limit");
  const double count = std::ceil((limit - start) / delta);
  LITECHECK_REQUIRE(count <= INT32_MAX, "there are too many steps");
  LITECHECK_TRY(check_shape(node.output(), {static_cast<int32_t>(count)}));
  return [start, delta, count = node.output().count()](const Operands& operands) {
    for (size_t i = 0; i < count; ++i)
      operands.output<float>()[i] = start + static_cast<float>(i) * delta;
    return EvalStatus{};
  };
}

// Unsigned numbers hold any distance, and wrap on the way to results that fit.
Result<Eval> prepare_integer_range(const Node& node) {
  const auto value_of = [&](size_t i) { return to_integers(node.input(i))[0]; };
  const bool ascends = value_of(2) > 0;
  LITECHECK_REQUIRE(
      ascends ? value_of(0) <= value_of(1) : value_of(2) < 0 && value_of(0) >= value_of(1),
      "the steps do not lead to the limit");
  const auto start = static_cast<uint64_t>(value_of(0));
  const auto limit = static_cast<uint64_t>(value_of(1));
  const auto delta = static_cast<uint64_t>(value_of(2));
  const uint64_t distance = ascends ? limit - start : start - limit;
  const uint64_t count = distance == 0 ? 0 : (distance - 1) / (ascends ? delta : -delta) + 1;
  LITECHECK_REQUIRE(count <= INT32_MAX, "there are too many steps");
  LITECHECK_TRY(check_shape(node.output(), {static_cast<int32_t>(count)}));
  return [start, delta, count, size = element_size(node.output().type)](const Operands& operands) {
    for (size_t i = 0; i < count; ++i)
      store_integer(operands, size, i, static_cast<int64_t>(start + i * delta));
    return EvalStatus{};
  };
}

Result<Eval> prepare_range(const Node& node, Rounding /*rounding*/) {
  const DataType type = node.input(0).type;
  LITECHECK_TRY(check_activation_of(node.output(), type));
  for (size_t i = 0; i < node.input_count(); ++i) {
    LITECHECK_TRY(check_activation_of(node.input(i), type));
    LITECHECK_REQUIRE(node.input(i).rank() == 0, "start, limit and delta must be scalars");
  }
  return type == DataType::FLOAT32 ? prepare_float_range(node) : prepare_integer_range(node);
}

}  // namespace

std::vector<Kernel> rows() {
  using enum DataType;
  constexpr Operand kExtents{Role::kIndices};
  return {
      {OpCode::SHAPE, kOneInput, kNumericTypes, prepare_shape},
      {OpCode::RANK, kOneInput, kNumericTypes, prepare_rank},
      {OpCode::BROADCAST_ARGS, {kExtents, kExtents}, {INT32, INT64}, prepare_broadcast_args},
      {OpCode::RANGE,
       {kConstantIndices, kConstantIndices, kConstantIndices},
       {FLOAT32, INT32, INT64},
       prepare_range},
  };
}

}  // namespace litecheck::kernels::shapes_ops
