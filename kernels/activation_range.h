#pragma once

#include <litecheck/target.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "model/model.h"
#include "model/result.h"

namespace litecheck::kernels {

using ActivationRange = litecheck_clamp;

// The nearest code, with ties away from zero, saturated to the range. The scale must be positive.
int32_t quantize(float real, float scale, int32_t zero_point, CodeRange range);
float dequantize(int32_t code, float scale, int32_t zero_point);

// The output's quantization must have been checked. Refuses an activation that is not a clamp.
Result<ActivationRange> activation_range(Activation activation, const Tensor& output);

template <typename T, typename Value>
constexpr T clamp_output(Value value, const ActivationRange& range) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::min(std::max(value, range.real_min), range.real_max);
  } else {
    return static_cast<T>(std::clamp<int64_t>(value, range.min, range.max));
  }
}

template <typename T>
constexpr T saturate(int64_t value) {
  return static_cast<T>(
      std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// Between stored values and real ones, for kernels that compute in double.
struct RealCodec {
  double scale;
  int32_t zero_point;

  [[nodiscard]] double decode(double stored) const { return (stored - zero_point) * scale; }

  // An integer type takes the nearest code; `real` must then not be NaN.
  template <typename T>
  [[nodiscard]] T encode(double real) const {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(real);
    } else {
      return saturate<T>(std::llround(std::clamp(real / scale, -0x1p40, 0x1p40)) + zero_point);
    }
  }
};
RealCodec codec_of(const Tensor& tensor);
inline RealCodec codec_of(const litecheck_tensor& tensor) {
  return {tensor.scale, tensor.zero_point};
}

}  // namespace litecheck::kernels
