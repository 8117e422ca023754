#include <functional>

#include "kernels/broadcast.h"
#include "kernels/kernel.h"
#include "kernels/operands.h"

// The ops that compare two broadcast operands element by element, and give bools.
namespace litecheck::kernels::comparison_ops {
namespace {

struct Scaling {
  int32_t zero_point;
  double scale;
};

// 17 bits of steps times a float32 scale are exact in a double, so codes compare as their reals do.
template <typename T>
auto value_of(T element, Scaling scaling) {
  if constexpr (sizeof(T) < sizeof(int32_t)) {
    return (element - scaling.zero_point) * scaling.scale;
  } else {
    return element;
  }
}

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

template <typename Relation>
Result<Eval> prepare_comparison(const Node& node, Rounding /*rounding*/) {
  const Result<Broadcast> planned = plan_comparison(node);
  LITECHECK_TRY(planned);
  const Scaling left{zero_point_of(node.input(0)), scale_of(node.input(0))};
  const Scaling right{zero_point_of(node.input(1)), scale_of(node.input(1))};
  return with_type(node.input(0).type, [&]<typename T>(T) -> Eval {
    return [broadcast = *planned, left, right](const Operands& operands) {
      auto* output = operands.output<uint8_t>();
      for_each_pair(broadcast, [&](int64_t left_index, int64_t right_index) {
        *output++ = Relation{}(value_of(operands.input<T>(0)[left_index], left),
                               value_of(operands.input<T>(1)[right_index], right));
      });
      return EvalStatus{};
    };
  });
}

}  // namespace

std::vector<Kernel> rows() {
  constexpr TypeSet kOrdered = kNumericTypes - TypeSet{DataType::BOOL};
  return {
      {OpCode::GREATER, kTwoInputs, kOrdered, prepare_comparison<std::greater<>>},
  };
}

}  // namespace litecheck::kernels::comparison_ops
