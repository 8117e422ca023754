#include <functional>

#include "kernels/broadcast.h"
#include "kernels/elements.h"
#include "kernels/kernel.h"
#include "kernels/operands.h"

// The ops that give a bool for each pair of elements of two broadcast operands.
namespace litecheck::kernels::comparison_ops {
namespace {

using Relation = bool (*)(double left, double right);

Result<Broadcast> plan_comparison(const Node& node) {
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  LITECHECK_TRY(check_activation(left));
  LITECHECK_TRY(check_activation_of(right, left.type));
  LITECHECK_TRY(check_activation_of(node.output(), DataType::BOOL));
  const Result<Shape> shape = broadcast_shape(left.shape, right.shape);
  LITECHECK_TRY(shape);
  LITECHECK_TRY(check_shape(node.output(), *shape));
  return plan_broadcast(left.shape, right.shape, *shape);
}

// 17 bits of steps times a float32 scale are exact in a double, so codes compare as their reals do.
// Of two int64s a double keeps only their order.
Result<Eval> bind_comparison(const Node& node, Relation holds) {
  const Result<Broadcast> planned = plan_comparison(node);
  LITECHECK_TRY(planned);
  return [holds, broadcast = *planned, left = Elements(node.input(0)),
          right = Elements(node.input(1))](const Operands& operands) {
    auto* output = operands.output<uint8_t>();
    for_each_pair(broadcast, [&](int64_t left_index, int64_t right_index) {
      if (left.type() == DataType::INT64) {
        const int64_t a = operands.input<int64_t>(0)[left_index];
        const int64_t b = operands.input<int64_t>(1)[right_index];
        *output++ = holds(a > b ? 1 : 0, a < b ? 1 : 0);
      } else {
        *output++ = holds(left.real(operands.inputs[0], left_index),
                          right.real(operands.inputs[1], right_index));
      }
    });
    return EvalStatus{};
  };
}

template <typename Holds>
Kernel row(OpCode code, TypeSet types) {
  return {code, kTwoInputs, types, [](const Node& node, Rounding /*rounding*/) {
            return bind_comparison(node,
                                   [](double left, double right) { return Holds{}(left, right); });
          }};
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr TypeSet kBool{DataType::BOOL};
  constexpr TypeSet kOrdered = kNumericTypes - kBool;
  return {
      row<std::equal_to<>>(OpCode::EQUAL, kNumericTypes),
      row<std::not_equal_to<>>(OpCode::NOT_EQUAL, kNumericTypes),
      row<std::greater<>>(OpCode::GREATER, kOrdered),
      row<std::greater_equal<>>(OpCode::GREATER_EQUAL, kOrdered),
      row<std::less<>>(OpCode::LESS, kOrdered),
      row<std::less_equal<>>(OpCode::LESS_EQUAL, kOrdered),
      row<std::logical_and<>>(OpCode::LOGICAL_AND, kBool),
      row<std::logical_or<>>(OpCode::LOGICAL_OR, kBool),
  };
}

}  // namespace litecheck::kernels::comparison_ops
