#pragma once

#include "kernels/activation_range.h"
#include "kernels/plan.h"
#include "model/vectorized.h"

// What the convolutions and the matrix products share: sums of products, a bias, and the way from
// an accumulator to an output.
namespace litecheck::kernels {

struct WeightedOperands {
  OpCode code;
  const Tensor& input;
  const Tensor& weights;
  const Tensor* bias;
  const Tensor& output;
  // The weights' axis that has one entry for each output channel.
  int32_t channel_axis;
  Activation activation;
  bool allows_int8_zero_point = false;
  bool allows_narrow_bias = true;
  bool allows_uint8_to_int16 = false;
};

// The weights' rank must have been checked. The caller checks the shapes, which may be empty.
Result<Plan> plan_weighted(const WeightedOperands& operands, Rounding rounding);

template <typename T>
using WeightOf = std::conditional_t<std::is_same_v<T, int16_t>, int8_t, T>;
// 64 bits hold any sum that passes the model's limits.
template <typename T>
using AccumulatorOf = std::conditional_t<std::is_floating_point_v<T>, float, int64_t>;

// Of 8-bit codes the differences fit 16 bits, which tells compilers how to vectorize it.
template <typename T, typename Weight>
auto product(T input, Weight weight, const Plan& plan) {
  if constexpr (std::is_floating_point_v<T>) {
    return input * weight;
  } else {
    using Difference = std::conditional_t<sizeof(T) == 1, int16_t, int32_t>;
    return static_cast<Difference>(input - plan.params.input.zero_point) *
           static_cast<Difference>(weight - plan.params.second.zero_point);
  }
}

// Adds to each sum the products of the input with one row, which starts at `offset`.
template <typename T, typename Weight, size_t kRows>
void add_dots(const T* input, const std::array<const Weight*, kRows>& rows, int64_t offset,
              int64_t count, const Plan& plan, std::array<AccumulatorOf<T>, kRows>& sums) {
  // So many products of 8-bit codes fit 32 bits.
  constexpr int64_t kRun = sizeof(T) == 1 ? 1 << 15 : INT32_MAX;
  using Partial = std::conditional_t<sizeof(T) == 1, int32_t, AccumulatorOf<T>>;
  for (int64_t first = 0; first < count; first += kRun) {
    std::array<Partial, kRows> partial{};
    for (int64_t i = first, end = std::min(first + kRun, count); i < end; ++i) {
      for (size_t row = 0; row < kRows; ++row)
        partial[row] += product(input[i], rows[row][offset + i], plan);
    }
    for (size_t row = 0; row < kRows; ++row) sums[row] += partial[row];
  }
}

template <typename T, typename Weight>
AccumulatorOf<T> dot(const T* input, const Weight* weights, int64_t count, const Plan& plan) {
  std::array<AccumulatorOf<T>, 1> sum{};
  add_dots(input, std::array{weights}, 0, count, plan, sum);
  return sum[0];
}

// `T` is the type of the input. `bias` may be null.
template <typename T, typename Output = T>
Output finish(AccumulatorOf<T> sum, const void* bias, int64_t channel, const Plan& plan) {
  if constexpr (std::is_floating_point_v<T>) {
    return clamp_output<T>(bias == nullptr ? sum : sum + static_cast<const float*>(bias)[channel],
                           plan.params.clamp);
  } else {
    // An int64 accumulator, and the 16x8 rule for requantizing.
    const bool is_wide = sizeof(T) == 2 && plan.params.bias.type != LITECHECK_INT32;
    if (bias != nullptr) {
      sum += is_wide ? std::clamp(static_cast<const int64_t*>(bias)[channel], INT64_MIN / 2,
                                  INT64_MAX / 2)
                     : static_cast<const int32_t*>(bias)[channel];
    }
    const auto index = static_cast<size_t>(channel);
    const Multiplier multiplier{plan.mantissas[index], plan.shifts[index]};
    const int64_t steps = is_wide ? rescale_wide(sum, multiplier)
                                  : rescale(saturate_to_int32(sum), multiplier, plan.rounding);
    return clamp_output<Output>(steps + plan.params.output.zero_point, plan.params.clamp);
  }
}

}  // namespace litecheck::kernels
