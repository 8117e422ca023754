#include "kernels/activation_range.h"

#include <cmath>
#include <limits>

#include "kernels/operands.h"

namespace litecheck::kernels {

int32_t quantize(float real, float scale, int32_t zero_point, CodeRange range) {
  const double code = static_cast<double>(std::round(real / scale)) + zero_point;
  if (std::isnan(code)) return zero_point;
  return static_cast<int32_t>(std::clamp<double>(code, range.min, range.max));
}

float dequantize(int32_t code, float scale, int32_t zero_point) {
  return scale * static_cast<float>(int64_t{code} - zero_point);
}

RealCodec codec_of(const Tensor& tensor) { return {scale_of(tensor), zero_point_of(tensor)}; }

Result<ActivationRange> activation_range(Activation activation, const Tensor& output) {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();
  switch (activation) {
    case Activation::NONE:
      break;
    case Activation::RELU:
      min = 0;
      break;
    case Activation::RELU_N1_TO_1:
      min = -1;
      max = 1;
      break;
    case Activation::RELU6:
      min = 0;
      max = 6;
      break;
    default:
      return fail("the fused activation {} is not a clamp", static_cast<int>(activation));
  }
  const bool quantized = output.is_quantized();
  const float scale = quantized ? output.scale() : 1.0F;
  const auto zero_point = static_cast<int32_t>(quantized ? output.zero_point() : 0);
  const CodeRange codes = code_range(output.type);
  return ActivationRange{min, max, quantize(min, scale, zero_point, codes),
                         quantize(max, scale, zero_point, codes)};
}

}  // namespace litecheck::kernels
