// RELU, RELU6 and RELU_N1_TO_1.
#if defined(LITECHECK_SIMD_RELU) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_RELU
#undef LITECHECK_SIMD_RELU
#else
#define LITECHECK_SIMD_RELU
#endif

#include "kernels/simd/fixed_point-inl.h"
#include "kernels/simd/stream-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

template <typename Lane, typename T, typename Function>
HWY_INLINE void transform(const Params& params, const Buffers& buffers, const Function& function) {
  const auto* input = static_cast<const T*>(buffers.input);
  auto* output = static_cast<T*>(buffers.output);
  const int64_t count = params.input.count;
  int64_t i = 0;
  if constexpr (std::is_floating_point_v<T>) i = stream(function, count, output, input);
  for (; i + kLanes<Lane> <= count; i += kLanes<Lane>)
    store(function(load<Lane>(input + i)), output + i);
  if (i < count) store(function(load<Lane>(input + i, count - i)), output + i, count - i);
}

template <typename T>
const char* clamp_only(const Params& params, const Buffers& buffers, Rounding /*rounding*/) {
  transform<T, T>(params, buffers, Clamp<T>::of(params.clamp));
  return nullptr;
}

struct Requantizer {
  Ints input_zero_point;
  Rescaler rescaler;
  Encoder encoder;

  HWY_INLINE Ints operator()(Ints codes) const {
    return encoder(rescaler(codes - input_zero_point));
  }
};

template <typename T>
const char* requantize(const Params& params, const Buffers& buffers, Rounding rounding) {
  const Multipliers multiplier{splat(params.multiplier.mantissa), splat(params.multiplier.shift)};
  transform<int32_t, T>(
      params, buffers,
      Requantizer{splat(params.input.zero_point), Rescaler::of(multiplier, splat(0), rounding),
                  Encoder::of(params)});
  return nullptr;
}

template <typename T>
Routine relu_routine([[maybe_unused]] const Params& params) {
  if constexpr (std::is_integral_v<T>) {
    const bool keeps_scale = params.multiplier.mantissa == 1 << 30 && params.multiplier.shift == 1;
    if (!keeps_scale || params.input.zero_point != params.output.zero_point) return {requantize<T>};
  }
  return {clamp_only<T>};
}

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
