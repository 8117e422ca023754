// DEPTHWISE_CONV_2D. The filter and the bias may change between calls, so each call packs them.
#if defined(LITECHECK_SIMD_DEPTHWISE_CONV) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_DEPTHWISE_CONV
#undef LITECHECK_SIMD_DEPTHWISE_CONV
#else
#define LITECHECK_SIMD_DEPTHWISE_CONV
#endif

#include <memory>
#include <new>

#include "kernels/simd/fixed_point-inl.h"
#include "kernels/simd/slide-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

// An op for Slide.
template <typename T>
class DepthwiseConv {
 public:
  using Lane = Wide<T>;

  static size_t scratch_bytes(const Params& params) {
    const auto taps = static_cast<size_t>(taps_of(params));
    return alignof(Block) + blocks_of(params) * (sizeof(Block) + taps * sizeof(V));
  }

  DepthwiseConv(const Params& params, const Buffers& buffers, Rounding rounding)
      : encoder_(Encoder::of(params)),
        clamp_(Clamp<float>::of(params.clamp)),
        input_zero_point_(splat(params.input.zero_point)),
        spreads_(params.output_channels != params.input_channels) {
    void* memory = buffers.scratch;
    size_t room = scratch_bytes(params);
    auto* blocks = static_cast<Block*>(std::align(alignof(Block), sizeof(Block), memory, room));
    auto* weights = reinterpret_cast<V*>(blocks + blocks_of(params));
    blocks_ = blocks;

    const int64_t channels = params.output_channels;
    const auto* filter = static_cast<const Weight*>(buffers.second);
    const V filter_zero_point = splat(static_cast<Lane>(params.second.zero_point));
    for (int64_t channel = 0; channel < channels; channel += kLanes<Lane>) {
      const int32_t first = static_cast<int32_t>(channel);
      const int32_t copies = params.output_channels / params.input_channels;
      new (blocks++)
          Block{finisher_at(channel, channels - channel, buffers, rounding),
                spreads_ ? spread_of(first % copies, copies) : splat(0), first / copies, weights};
      for (int64_t at = channel; at < params.second.count; at += channels)
        new (weights++) V(load<Lane>(filter + at, params.second.count - at) - filter_zero_point);
    }
  }

 private:
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;
  static constexpr bool kIs16x8 = std::is_same_v<T, int16_t>;
  using V = Vector<Lane>;
  using Weight = std::conditional_t<kIs16x8, int8_t, T>;
  // What turns a sum into a result. For floats that is just the bias.
  using Finisher =
      std::conditional_t<kIsFloat, V, std::conditional_t<kIs16x8, WideRescaler, Rescaler>>;

  // The constants of one vector of output channels.
  struct Block {
    Finisher finisher;
    // Lane i reads input channel source + spread[i].
    Ints spread;
    int64_t source;
    // One for each tap.
    const V* weights;
  };

  struct Fold {
    const DepthwiseConv& op;
    const Block& block;
    int64_t source;
    V weight;
    V weight_sum;

    [[nodiscard]] HWY_INLINE V initial() const { return splat(Lane{0}); }

    HWY_INLINE void next_tap(int64_t number) {
      weight = block.weights[number];
      if constexpr (sizeof(T) == 1) weight_sum += weight;
    }

    [[nodiscard]] HWY_INLINE V arrange(V values) const {
      if (!op.spreads_) return values;
      return hn::TableLookupLanes(values, hn::IndicesFromVec(Tag<Lane>{}, block.spread));
    }

    [[nodiscard]] HWY_INLINE V add(V total, V values) const {
      if constexpr (kIsFloat) {
        return hn::MulAdd(values, weight, total);
      } else {
        return total + values * weight;
      }
    }

    [[nodiscard]] HWY_INLINE V finish(V total, int64_t /*taps*/) const {
      if constexpr (kIsFloat) {
        return op.clamp_(total + block.finisher);
      } else {
        // The input's zero point leaves all taps at once.
        return op.encoder_(block.finisher(total - weight_sum * op.input_zero_point_));
      }
    }
  };

 public:
  [[nodiscard]] HWY_INLINE Fold fold(int64_t channel) const {
    const Block& block = blocks_[static_cast<size_t>(channel) / kLanes<Lane>];
    return {*this, block, block.source, splat(Lane{0}), splat(Lane{0})};
  }

 private:
  static int64_t taps_of(const Params& params) {
    return params.second.count / params.output_channels;
  }
  static size_t blocks_of(const Params& params) {
    return static_cast<size_t>((params.output_channels + kLanes<Lane> - 1) / kLanes<Lane>);
  }

  // The first lane is copy number `first_copy` of its input channel.
  static Ints spread_of(int32_t first_copy, int32_t copies) {
    std::array<int32_t, kLanes<Lane>> sources;
    for (int32_t copy = first_copy; int32_t& source : sources) source = copy++ / copies;
    return load<int32_t>(sources.data());
  }

  static Finisher finisher_at(int64_t channel, int64_t count, const Buffers& buffers,
                              [[maybe_unused]] Rounding rounding) {
    using Bias = std::conditional_t<kIs16x8, int64_t, Lane>;
    const Bias* biases =
        buffers.bias == nullptr ? nullptr : static_cast<const Bias*>(buffers.bias) + channel;
    if constexpr (kIs16x8) {
      return WideRescaler::of(buffers.mantissas + channel, buffers.shifts + channel, biases, count);
    } else {
      const V bias = biases == nullptr ? splat(Lane{0}) : load<Lane>(biases, count);
      if constexpr (kIsFloat) {
        return bias;
      } else {
        return Rescaler::of({load<int32_t>(buffers.mantissas + channel, count),
                             load<int32_t>(buffers.shifts + channel, count)},
                            bias, rounding);
      }
    }
  }

  Encoder encoder_;
  Clamp<float> clamp_;
  Ints input_zero_point_;
  const Block* blocks_;
  bool spreads_;
};

template <typename T>
const char* depthwise_conv(const Params& params, const Buffers& buffers, Rounding rounding) {
  const DepthwiseConv<T> op(params, buffers, rounding);
  for_each_region(params, Slide<T, DepthwiseConv<T>>(params, buffers, op));
  return nullptr;
}

template <typename T>
Routine depthwise_conv_routine(const Params& params) {
  constexpr int64_t kLargestProduct = sizeof(T) == 2 ? 32768 * 128 : 255 * 255;
  if (std::is_integral_v<T> && most_taps(params.window) > INT32_MAX / kLargestProduct) return {};
  return {depthwise_conv<T>, DepthwiseConv<T>::scratch_bytes(params)};
}

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
