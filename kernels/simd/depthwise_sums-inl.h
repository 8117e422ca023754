// The arithmetic of depthwise convolution, for one vector of output channels.
#if defined(LITECHECK_SIMD_DEPTHWISE_SUMS) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_DEPTHWISE_SUMS
#undef LITECHECK_SIMD_DEPTHWISE_SUMS
#else
#define LITECHECK_SIMD_DEPTHWISE_SUMS
#endif

#include "kernels/simd/fixed_point-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

// The channels of a vector's lanes. Where it spans pixels, they start again.
struct Channels {
  int64_t first;
  int64_t count;

  // Null stands for zeros.
  template <typename T>
  [[nodiscard]] HWY_NOINLINE std::array<T, kLanes<int32_t>> pick(const void* values) const {
    std::array<T, kLanes<int32_t>> picked{};
    if (values == nullptr) return picked;
    int64_t channel = first;
    for (T& value : picked) {
      value = static_cast<const T*>(values)[channel];
      if (++channel == count) channel = 0;
    }
    return picked;
  }

  template <typename T>
  [[nodiscard]] HWY_INLINE Vector<Wide<T>> lanes(const void* values) const {
    return load<Wide<T>>(pick<T>(values).data());
  }

  [[nodiscard]] HWY_INLINE Multipliers multipliers(const Buffers& buffers) const {
    return {lanes<int32_t>(buffers.mantissas), lanes<int32_t>(buffers.shifts)};
  }
};

// Each lane holds two int16, and gets the sum of their two products.
HWY_INLINE Ints dot_pairs(Ints a, Ints b) {
  const Tag<int16_t> halves;
  Ints rest = splat(0);
  const Ints sum = hn::ReorderWidenMulAccumulate(Tag<int32_t>{}, hn::BitCast(halves, a),
                                                 hn::BitCast(halves, b), splat(0), rest);
  return hn::RearrangeToOddPlusEven(sum, rest);
}

// Each kind of sum starts at `initial()`, takes its terms by `add`, and gives by `finish` the real
// value or the steps that are still to be clamped.
struct FloatSum {
  using Total = Vector<float>;

  Total bias;

  static HWY_INLINE FloatSum of(const Channels& channels, const Buffers& buffers,
                                Rounding /*rounding*/) {
    return {channels.lanes<float>(buffers.bias)};
  }
  [[nodiscard]] HWY_INLINE Total initial() const { return bias; }
  [[nodiscard]] HWY_INLINE Total add(Total total, Total values, Total weights) const {
    return hn::MulAdd(values, weights, total);
  }
  [[nodiscard]] HWY_INLINE Total finish(Total total) const { return total; }
};

// For 8 bits, with any bias and multiplier.
struct ByteSum {
  using Total = Ints;
  static constexpr int32_t kWeightScale = 1;
  static constexpr int64_t kLargestProduct = 255 * 255;

  Rescaler rescaler;

  static HWY_INLINE ByteSum of(const Channels& channels, const Buffers& buffers,
                               Rounding rounding) {
    return {Rescaler::of(channels.multipliers(buffers), channels.lanes<int32_t>(buffers.bias),
                         rounding)};
  }
  [[nodiscard]] HWY_INLINE Total initial() const { return splat(0); }
  [[nodiscard]] HWY_INLINE Total add(Total total, Ints values, Ints weights) const {
    return total + dot_pairs(values, weights);
  }
  // Rare, so not worth the time to compile it for each sum of a tile.
  [[nodiscard]] HWY_NOINLINE Ints finish(Total total) const { return rescaler(total); }
};

// For 8 bits, where SmallRescaler will do.
struct SmallByteSum {
  using Total = Ints;
  static constexpr int32_t kWeightScale = SmallRescaler::kScale;

  Ints bias;
  SmallRescaler rescaler;

  static bool suffices(const Params& params, const Buffers& buffers, int64_t taps) {
    const auto* biases = static_cast<const int32_t*>(buffers.bias);
    for (int64_t channel = 0; channel < params.output_channels; ++channel) {
      const int64_t size = biases == nullptr ? 0 : std::abs(int64_t{biases[channel]});
      if (!SmallRescaler::takes(size + taps * ByteSum::kLargestProduct, buffers.shifts[channel]))
        return false;
    }
    return true;
  }

  static HWY_INLINE SmallByteSum of(const Channels& channels, const Buffers& buffers,
                                    Rounding rounding) {
    return {channels.lanes<int32_t>(buffers.bias) * splat(kWeightScale),
            SmallRescaler::of(channels.multipliers(buffers), rounding)};
  }
  [[nodiscard]] HWY_INLINE Total initial() const { return bias; }
  [[nodiscard]] HWY_INLINE Total add(Total total, Ints values, Ints weights) const {
    return total + dot_pairs(values, weights);
  }
  [[nodiscard]] HWY_INLINE Ints finish(Total total) const { return rescaler(total); }
};

// For int16 values and int8 weights.
struct WideSum {
  using Total = LongPair;
  static constexpr int32_t kWeightScale = 1;
  static constexpr int64_t kLargestProduct = 32768 * 128;

  WideRescaler rescaler;

  static HWY_INLINE WideSum of(const Channels& channels, const Buffers& buffers,
                               Rounding /*rounding*/) {
    return {WideRescaler::of(channels.pick<int32_t>(buffers.mantissas),
                             channels.pick<int32_t>(buffers.shifts),
                             channels.pick<int64_t>(buffers.bias))};
  }
  [[nodiscard]] HWY_INLINE Total initial() const { return rescaler.bias; }
  [[nodiscard]] HWY_INLINE Total add(const Total& total, Ints values, Ints weights) const {
    return total + LongPair::product(dot_pairs(values, weights), rescaler.mantissa);
  }
  // Too long to compile for each sum of a tile.
  [[nodiscard]] HWY_NOINLINE Ints finish(Total total) const { return rescaler(total); }
};

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
