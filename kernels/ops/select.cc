#include <cstring>

#include "kernels/broadcast.h"
#include "kernels/kernel.h"
#include "kernels/operands.h"

// The ops that take each element from one of two operands, as a condition says.
namespace litecheck::kernels::select_ops {
namespace {

constexpr OperandList kConditionAndData{{Role::kCondition}, kDataOperand, kDataOperand};

// The condition's elements are laid out as `condition`, which broadcasts with the others.
Result<Eval> bind_select(const Node& node, const Shape& condition) {
  const Tensor& output = node.output();
  LITECHECK_TRY(check_activation_of(node.input(0), DataType::BOOL));
  LITECHECK_TRY(check_moved(node.input(1), output));
  LITECHECK_TRY(check_moved(node.input(2), output));
  const Result<Shape> shape =
      broadcast_shape(node.input(1).shape, node.input(2).shape).and_then([&](const Shape& data) {
        return broadcast_shape(condition, data);
      });
  LITECHECK_TRY(shape);
  LITECHECK_TRY(check_shape(output, *shape));
  std::array<Broadcast, 2> walks{};
  for (size_t side = 0; side < walks.size(); ++side) {
    const Result<Broadcast> walk = plan_broadcast(condition, node.input(1 + side).shape, *shape);
    LITECHECK_TRY(walk);
    walks[side] = *walk;
  }
  return [walks, size = element_size(output.type)](const Operands& operands) {
    for (size_t side = 0; side < walks.size(); ++side) {
      auto* next = operands.output<uint8_t>();
      for_each_pair(walks[side], [&](int64_t condition_index, int64_t index) {
        if ((operands.input<uint8_t>(0)[condition_index] != 0) == (side == 0))
          std::memcpy(next, operands.input<uint8_t>(1 + side) + static_cast<size_t>(index) * size,
                      size);
        next += size;
      });
    }
    return EvalStatus{};
  };
}

Result<Eval> prepare_select_v2(const Node& node, Rounding /*rounding*/) {
  return bind_select(node, node.input(0).shape);
}

// A vector of conditions runs along the first axis, not the last.
Result<Eval> prepare_select(const Node& node, Rounding /*rounding*/) {
  Shape condition = node.input(0).shape;
  const Shape& data = node.input(1).shape;
  const bool picks_rows = condition.size() == 1 && !data.empty() && condition[0] == data[0];
  LITECHECK_REQUIRE(
      data == node.input(2).shape && (condition == data || condition.empty() || picks_rows),
      "the operands must have one shape, and the condition that, its first axis or none");
  condition.resize(data.size(), 1);
  return bind_select(node, condition);
}

}  // namespace

std::vector<Kernel> rows() {
  return {{OpCode::SELECT, kConditionAndData, kNumericTypes, prepare_select},
          {OpCode::SELECT_V2, kConditionAndData, kNumericTypes, prepare_select_v2}};
}

}  // namespace litecheck::kernels::select_ops
