#include <cmath>

#include "kernels/elements.h"
#include "kernels/gather.h"
#include "kernels/operands.h"
#include "kernels/plan.h"

// The ops that fold some axes of their input into one value, or into the place of one.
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

enum class End : uint8_t { kSmallest, kLargest };

// The first element at that end, and its place among the others. A NaN is past any number.
template <typename T>
std::pair<T, int64_t> find_end(const ReducePlan& plan, End end, const T* input) {
  std::pair<T, int64_t> best{*input, 0};
  int64_t place = 0;
  for_each_offset(plan.reduced, [&](int64_t offset) {
    const T value = input[offset];
    if ((end == End::kLargest ? value > best.first : value < best.first) || std::isnan(value))
      best = {value, place};
    ++place;
  });
  return best;
}

template <typename T>
T divided_sum(const ReducePlan& plan, const T* input, int64_t divisor) {
  if constexpr (std::is_floating_point_v<T>) {
    float sum = 0;
    for_each_offset(plan.reduced, [&](int64_t offset) { sum += input[offset]; });
    return sum / static_cast<float>(divisor);
  } else {
    int64_t sum = 0;
    for_each_offset(plan.reduced, [&](int64_t offset) { sum = wrapping_add(sum, input[offset]); });
    if (sizeof(T) >= sizeof(int32_t)) return saturate<T>(sum / divisor);
    const auto steps = static_cast<double>(sum - plan.terms * plan.input.zero_point);
    return plan.output.encode<T>(steps * plan.input.scale / static_cast<double>(divisor));
  }
}

template <typename T>
T product(const ReducePlan& plan, const T* input) {
  if constexpr (std::is_integral_v<T> && sizeof(T) >= sizeof(int32_t)) {
    int64_t whole = 1;
    for_each_offset(plan.reduced,
                    [&](int64_t offset) { whole = wrapping_multiply(whole, input[offset]); });
    return static_cast<T>(whole);
  } else {
    double real = 1;
    for_each_offset(plan.reduced,
                    [&](int64_t offset) { real *= plan.input.decode(input[offset]); });
    // Codes give NaN only where a product that has overflowed meets a 0.
    return plan.output.encode<T>(std::is_integral_v<T> && std::isnan(real) ? 0 : real);
  }
}

// `reduce(plan, first)` gives one output element from its first term.
template <typename Reduce>
Result<Eval> bind_reduce(const Node& node, Reduce reduce) {
  return bind_eval<float, uint8_t, int8_t, int16_t, int32_t, int64_t>(
      node, plan_reduce(node),
      [reduce]<typename T>(T, const ReducePlan& plan, const Operands& operands) {
        T* output = operands.output<T>();
        for_each_offset(plan.kept, [&](int64_t start) {
          *output++ = reduce(plan, operands.input<T>(0) + start);
        });
        return EvalStatus{};
      });
}

Result<Eval> prepare_sum(const Node& node, Rounding /*rounding*/) {
  return bind_reduce(
      node, [is_mean = node.code() == OpCode::MEAN](const ReducePlan& plan, const auto* first) {
        return divided_sum(plan, first, is_mean ? plan.terms : 1);
      });
}

Result<Eval> prepare_product(const Node& node, Rounding /*rounding*/) {
  return bind_reduce(
      node, [](const ReducePlan& plan, const auto* first) { return product(plan, first); });
}

Result<Eval> bind_end(const Node& node, End end) {
  LITECHECK_TRY(check_moved(node.input(0), node.output()));
  return bind_reduce(node, [end](const ReducePlan& plan, const auto* first) {
    return find_end(plan, end, first).first;
  });
}

template <End kEnd>
Result<Eval> prepare_end(const Node& node, Rounding /*rounding*/) {
  return bind_end(node, kEnd);
}

// `type` is the one that the options name.
Result<Eval> bind_place(const Node& node, End end, DataType type) {
  LITECHECK_TRY(check_activation(node.input(0)));
  LITECHECK_REQUIRE(
      node.output().type == type && (type == DataType::INT32 || type == DataType::INT64),
      "the output must be int32 or int64, as the options say");
  LITECHECK_REQUIRE(node.input(1).count() == 1, "it takes one axis");
  const Result<ReducePlan> planned = plan_axes(node, /*keeps_rank=*/false, /*allow_int64=*/true);
  LITECHECK_TRY(planned);
  return [plan = *planned, end, from = node.input(0).type,
          output = Elements(type)](const Operands& operands) {
    int64_t next = 0;
    for_each_offset(plan.kept, [&](int64_t start) {
      const int64_t place = with_type(from, [&]<typename T>(T) {
        return find_end(plan, end, operands.input<T>(0) + start).second;
      });
      output.set_steps(operands.outputs[0], next++, place);
    });
    return EvalStatus{};
  };
}

template <End kEnd, typename Options>
Result<Eval> prepare_place(const Node& node, Rounding /*rounding*/) {
  return bind_place(node, kEnd, node.options_or_defaults<Options>().output_type);
}

template <Prepare kPrepare>
Result<Plan> plan_reduction(const Node& node, Rounding rounding) {
  LITECHECK_TRY(kPrepare(node, rounding));
  Plan plan = plan_one_input(node);
  Params& params = plan.params;
  for (const int64_t axis : to_integers(node.input(1)))
    params.is_reduced[resolve_axis(saturate_to_int32(axis), node.input(0)).value()] = 1;
  params.rows = params.output.count;
  params.depth = params.input.count / params.rows;
  params.multiplier = multiplier_of(scale_of(node.input(0)) / scale_of(node.output()) /
                                    (node.code() == OpCode::MEAN ? params.depth : 1));
  return plan;
}

template <Prepare kPrepare>
Kernel row_with_call(OpCode code, TypeSet types) {
  return {code, kDataAndIndices, types, kPrepare, plan_reduction<kPrepare>};
}

}  // namespace

std::vector<Kernel> rows() {
  using enum End;
  constexpr TypeSet kBool{DataType::BOOL};
  constexpr TypeSet kNumbers = kNumericTypes - kBool;
  return {
      row_with_call<prepare_sum>(OpCode::MEAN, kNumbers),
      row_with_call<prepare_sum>(OpCode::SUM, kNumbers),
      {OpCode::REDUCE_PROD, kDataAndIndices, kNumbers - TypeSet{DataType::UINT8}, prepare_product},
      row_with_call<prepare_end<kLargest>>(OpCode::REDUCE_MAX, kNumericTypes),
      row_with_call<prepare_end<kSmallest>>(OpCode::REDUCE_MIN, kNumericTypes),
      {OpCode::REDUCE_ANY, kDataAndIndices, kBool, prepare_end<kLargest>},
      {OpCode::REDUCE_ALL, kDataAndIndices, kBool, prepare_end<kSmallest>},
      {OpCode::ARG_MAX, kDataAndIndices, kArithmeticTypes | kBool,
       prepare_place<kLargest, schema::ArgMaxOptionsT>},
      {OpCode::ARG_MIN, kDataAndIndices, kArithmeticTypes | kBool,
       prepare_place<kSmallest, schema::ArgMinOptionsT>},
  };
}

}  // namespace litecheck::kernels::reduce_ops
