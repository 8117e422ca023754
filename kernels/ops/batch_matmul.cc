#include "kernels/broadcast.h"
#include "kernels/narrow_weights.h"
#include "kernels/operands.h"
#include "kernels/weighted.h"

namespace litecheck::kernels::batch_matmul_ops {
namespace {

// A matrix as `lines` of `depth` values that are multiplied and summed.
struct Matrix {
  int64_t lines;
  int64_t depth;
  int64_t line_step;
  int64_t depth_step;
};

struct MatMulPlan {
  Broadcast batches;
  Matrix left;
  Matrix right;
  Plan weighted;
};

Matrix matrix_of(const Shape& shape, bool depth_is_last) {
  const int64_t outer = shape[shape.size() - 2];
  const int64_t inner = shape.back();
  return depth_is_last ? Matrix{outer, inner, inner, 1} : Matrix{inner, outer, 1, inner};
}

Result<MatMulPlan> plan_batch_matmul(const Node& node, Rounding rounding) {
  const auto options = node.options_or_defaults<schema::BatchMatMulOptionsT>();
  const Tensor& left = node.input(0);
  const Tensor& right = node.input(1);
  const Tensor& output = node.output();

  LITECHECK_TRY(check_activation(left));
  const bool is_16x8 = left.type == DataType::INT16 && right.type == DataType::INT8;
  LITECHECK_TRY(check_activation_of(right, is_16x8 ? DataType::INT8 : left.type));
  LITECHECK_REQUIRE(!is_16x8 || right.zero_point() == 0,
                    "the zero point of 16x8 weights must be 0");
  LITECHECK_TRY(check_activation_of(output, left.type));
  LITECHECK_REQUIRE(left.rank() >= 2 && right.rank() >= 2, "the operands must be matrices");
  LITECHECK_REQUIRE(right.quantization.block_size == 0, "blocks are not supported");
  const Matrix a = matrix_of(left.shape, !options.adj_x);
  const Matrix b = matrix_of(right.shape, options.adj_y);
  LITECHECK_REQUIRE(a.depth == b.depth, "the operands have depths of {} and {}", a.depth, b.depth);
  const Shape left_batches(left.shape.begin(), left.shape.end() - 2);
  const Shape right_batches(right.shape.begin(), right.shape.end() - 2);
  Result<Shape> shape = broadcast_shape(left_batches, right_batches);
  LITECHECK_TRY(shape);
  const Broadcast batches =
      plan_broadcast(left_batches, right_batches, *shape).value();  // At most rank 6.
  shape->insert(shape->end(), {static_cast<int32_t>(a.lines), static_cast<int32_t>(b.lines)});
  LITECHECK_TRY(check_shape(output, *shape));
  const Multiplier multiplier = multiplier_of(scale_of(left) * scale_of(right) / scale_of(output));
  Plan weighted{.params = params_of(node.code(), left, &right, nullptr, output),
                .mantissas = {multiplier.mantissa},
                .shifts = {multiplier.shift},
                .rounding = rounding};
  weighted.params.clamp = activation_range(Activation::NONE, output).value();
  return MatMulPlan{batches, a, b, std::move(weighted)};
}

Result<Plan> plan_batch_matmul_call(const Node& node, Rounding rounding) {
  const Result<MatMulPlan> planned = plan_batch_matmul(node, rounding);
  LITECHECK_TRY(planned);
  LITECHECK_REQUIRE(node.input(0).count() > 0 && node.input(1).count() > 0,
                    "BATCH_MATMUL has no kernel-level call on an empty tensor");
  const auto options = node.options_or_defaults<schema::BatchMatMulOptionsT>();
  Params params = planned->weighted.params;
  params.rows = static_cast<int32_t>(planned->left.lines);
  params.depth = params.input_channels = static_cast<int32_t>(planned->left.depth);
  params.output_channels = static_cast<int32_t>(planned->right.lines);
  params.broadcast = planned->batches;
  params.multiplier = {planned->weighted.mantissas[0], planned->weighted.shifts[0]};
  params.transposes_left = options.adj_x;
  params.transposes_right = options.adj_y;
  return Plan{params};
}

template <typename T, typename Right>
EvalStatus batch_matmul(const MatMulPlan& plan, const Operands& operands) {
  const Matrix a = plan.left;
  const Matrix b = plan.right;
  T* output = operands.output<T>();
  for_each_pair(plan.batches, [&](int64_t left_batch, int64_t right_batch) {
    for (int64_t row = 0; row < a.lines; ++row) {
      const T* left = operands.input<T>(0) + left_batch * a.lines * a.depth + row * a.line_step;
      for (int64_t column = 0; column < b.lines; ++column) {
        const auto* right =
            operands.input<Right>(1) + right_batch * b.lines * b.depth + column * b.line_step;
        AccumulatorOf<T> sum = 0;
        for (int64_t i = 0; i < a.depth; ++i)
          sum += product(left[i * a.depth_step], right[i * b.depth_step], plan.weighted);
        *output++ = finish<T>(sum, nullptr, 0, plan.weighted);
      }
    }
  });
  return {};
}

// Each result, if there is any, is a sum of nothing.
EvalStatus fill_with_zero(const Tensor& output, const Operands& operands) {
  std::fill_n(operands.output<int8_t>(), output.byte_size(),
              static_cast<int8_t>(zero_point_of(output)));
  return {};
}

Result<Eval> prepare_batch_matmul(const Node& node, Rounding rounding) {
  Result<MatMulPlan> planned = plan_batch_matmul(node, rounding);
  if (planned && (node.input(0).count() == 0 || node.input(1).count() == 0))
    return std::bind_front(fill_with_zero, node.output());
  if (planned && node.input(1).type != node.input(0).type)
    return std::bind_front(batch_matmul<int16_t, int8_t>, std::move(*planned));
  return bind_eval<float, int8_t, int16_t>(
      node, std::move(planned),
      []<typename T>(T, const MatMulPlan& plan, const Operands& operands) {
        return batch_matmul<T, T>(plan, operands);
      });
}

WeightUse batch_matmul_use(const Node& node) {
  const auto options = node.options_or_defaults<schema::BatchMatMulOptionsT>();
  const Matrix left = matrix_of(node.input(0).shape, !options.adj_x);
  return {.channel_axis = node.input(1).rank() - (options.adj_y ? 2 : 1),
          .group_length = left.depth,
          .group_stride = left.depth_step,
          .is_asymmetric = options.asymmetric_quantize_inputs};
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::BATCH_MATMUL, kTwoInputs, kFloatAndQuantized - TypeSet{DataType::UINT8},
       with_any_weights<prepare_batch_matmul, batch_matmul_use>, plan_batch_matmul_call},
  };
}

}  // namespace litecheck::kernels::batch_matmul_ops
