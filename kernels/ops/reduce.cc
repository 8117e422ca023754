#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/gather.h"
#include "kernels/operands.h"

// MEAN, SUM, REDUCE_MAX and ARG_MAX.
namespace litecheck::kernels::reduce_ops {
namespace {

struct ReducePlan {
  AxisOffsets kept;
  AxisOffsets reduced;
  int64_t terms;
  RealCodec input;
  RealCodec output;
};

Result<ReducePlan> plan_axes(const Node& node, bool keeps_rank, bool allow_int64) {
  const Tensor& input = node.input(0);
  const Result<std::vector<int64_t>> stored = read_indices(node.input(1), allow_int64);
  LITECHECK_TRY(stored);
  LITECHECK_REQUIRE(input.count() > 0, "the input is empty");
  std::vector<bool> is_reduced(input.shape.size());
  for (const int64_t one : *stored) {
    const Result<size_t> axis = resolve_axis(saturate_to_int32(one), input);
    LITECHECK_TRY(axis);
    is_reduced[*axis] = true;
  }
  ReducePlan plan{{}, {}, 1, codec_of(input), codec_of(node.output())};
  const std::vector<int64_t> strides = strides_of(input.shape);
  Shape shape;
  for (size_t axis = 0; axis < input.shape.size(); ++axis) {
    (is_reduced[axis] ? plan.reduced : plan.kept)
        .push_back(evenly_spaced(input.shape[axis], 0, strides[axis]));
    if (is_reduced[axis]) plan.terms *= input.shape[axis];
    if (!is_reduced[axis] || keeps_rank) shape.push_back(is_reduced[axis] ? 1 : input.shape[axis]);
  }
  LITECHECK_TRY(check_shape(node.output(), shape));
  return plan;
}

Result<ReducePlan> plan_reduce(const Node& node) {
  LITECHECK_TRY(check_activation(node.input(0)));
  LITECHECK_TRY(check_activation_of(node.output(), node.input(0).type));

  return plan_axes(node, node.options_or_defaults<schema::ReducerOptionsT>().keep_dims,
                   /*allow_int64=*/false);
}

// The first of the largest elements, and its place among them. A NaN is larger than any number.
template <typename T>
std::pair<T, int64_t> find_largest(const ReducePlan& plan, const T* input) {
  std::pair<T, int64_t> best{*input, 0};
  int64_t place = 0;
  for_each_offset(plan.reduced, [&](int64_t offset) {
    if (input[offset] > best.first || std::isnan(input[offset])) best = {input[offset], place};
    ++place;
  });
  return best;
}

template <typename T>
T divided_sum(const ReducePlan& plan, const T* input, int64_t divisor) {
  std::conditional_t<std::is_floating_point_v<T>, float, int64_t> sum = 0;
  for_each_offset(plan.reduced, [&](int64_t offset) { sum += input[offset]; });
  if constexpr (std::is_floating_point_v<T>) {
    return sum / static_cast<float>(divisor);
  } else if constexpr (std::is_same_v<T, int32_t>) {
    return saturate_to_int32(sum / divisor);
  } else {
    const auto steps = static_cast<double>(sum - plan.terms * plan.input.zero_point);
    return plan.output.encode<T>(steps * plan.input.scale / static_cast<double>(divisor));
  }
}

// `reduce(plan, first)` gives one output element from its first term.
template <typename Reduce>
Result<Eval> bind_reduce(const Node& node, Reduce reduce) {
  return bind_eval<float, uint8_t, int8_t, int16_t, int32_t>(
      node, plan_reduce(node),
      [reduce]<typename T>(T, const ReducePlan& plan, const Operands& operands) {
        T* output = operands.output<T>();
        for_each_offset(plan.kept, [&](int64_t start) {
          *output++ = reduce(plan, operands.input<T>(0) + start);
        });
        return EvalStatus{};
      });
}

Result<Eval> prepare_mean(const Node& node, Rounding /*rounding*/) {
  return bind_reduce(node, [](const ReducePlan& plan, const auto* first) {
    return divided_sum(plan, first, plan.terms);
  });
}

Result<Eval> prepare_sum(const Node& node, Rounding /*rounding*/) {
  return bind_reduce(
      node, [](const ReducePlan& plan, const auto* first) { return divided_sum(plan, first, 1); });
}

Result<Eval> prepare_reduce_max(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  return bind_reduce(node, [](const ReducePlan& plan, const auto* first) {
    return find_largest(plan, first).first;
  });
}

Result<Eval> prepare_arg_max(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_activation(node.input(0)));
  const DataType type = node.options_or_defaults<schema::ArgMaxOptionsT>().output_type;
  LITECHECK_REQUIRE(
      node.output().type == type && (type == DataType::INT32 || type == DataType::INT64),
      "the output must be int32 or int64, as the options say");
  LITECHECK_REQUIRE(node.input(1).count() == 1, "it takes one axis");
  return bind_eval<int32_t, int64_t>(
      node, plan_axes(node, /*keeps_rank=*/false, /*allow_int64=*/true),
      [from = node.input(0).type]<typename Index>(Index, const ReducePlan& plan,
                                                  const Operands& operands) {
        auto* output = operands.output<Index>();
        with_type(from, [&]<typename T>(T) {
          for_each_offset(plan.kept, [&](int64_t start) {
            *output++ = static_cast<Index>(find_largest(plan, operands.input<T>(0) + start).second);
          });
        });
        return EvalStatus{};
      });
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::MEAN, kDataAndIndices, kArithmeticTypes, prepare_mean},
      {OpCode::SUM, kDataAndIndices, kArithmeticTypes, prepare_sum},
      {OpCode::REDUCE_MAX, kDataAndIndices, kArithmeticTypes, prepare_reduce_max},
      {OpCode::ARG_MAX, kDataAndIndices, kArithmeticTypes, prepare_arg_max},
  };
}

}  // namespace litecheck::kernels::reduce_ops
