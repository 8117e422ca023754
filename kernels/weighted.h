#pragma once

#include "kernels/activation_range.h"
#include "kernels/plan.h"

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

template <typename T, typename Weight>
AccumulatorOf<T> product(T input, Weight weight, const Plan& plan) {
  if constexpr (std::is_floating_point_v<T>) {
    return input * weight;
  } else {
    return (input - plan.params.input.zero_point) * (weight - plan.params.second.zero_point);
  }
}

template <typename T, typename Weight>
AccumulatorOf<T> dot(const T* input, const Weight* weights, int64_t count, const Plan& plan) {
  AccumulatorOf<T> sum = 0;
  int64_t i = 0;
  if constexpr (sizeof(T) == 1) {
    // Differences fit 16 bits and a block of their products 32, which compilers vectorize.
    constexpr int64_t kBlock = 16;
    const auto input_zero = static_cast<int16_t>(plan.params.input.zero_point);
    const auto weights_zero = static_cast<int16_t>(plan.params.second.zero_point);
    for (; i + kBlock <= count; i += kBlock) {
      int32_t block = 0;
      for (int64_t j = 0; j < kBlock; ++j) {
        block += static_cast<int16_t>(input[i + j] - input_zero) *
                 static_cast<int16_t>(weights[i + j] - weights_zero);
      }
      sum += block;
    }
  }
  for (; i < count; ++i) sum += product(input[i], weights[i], plan);
  return sum;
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
