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
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;
  static constexpr bool kIs16x8 = std::is_same_v<T, int16_t>;
  using V = Vector<Wide<T>>;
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

 public:
  using Lane = Wide<T>;
  using Total = std::conditional_t<kIs16x8, LongPair, V>;

  // The sum over more taps might not fit.
  static constexpr int64_t kMaxTaps = kIsFloat  ? INT64_MAX
                                      : kIs16x8 ? WideRescaler::kLargestSum / (32768 * 128)
                                                : INT32_MAX / (255 * 255);

  struct Fold {
    const DepthwiseConv& op;
    const Block& block;
    int64_t source;
    V weight;
    V weight_sum;

    [[nodiscard]] HWY_INLINE Total initial() const {
      if constexpr (kIs16x8) {
        return LongPair::of(splat(0));
      } else {
        return splat(Lane{0});
      }
    }

    [[nodiscard]] HWY_INLINE V arrange(V values) const {
      if (!op.spreads_) return values;
      return hn::TableLookupLanes(values, hn::IndicesFromVec(Tag<Lane>{}, block.spread));
    }

    HWY_INLINE void next_tap(int64_t number) {
      weight = block.weights[number];
      if constexpr (sizeof(T) == 1) weight_sum += weight;
    }

    [[nodiscard]] HWY_INLINE Total add(const Total& total, V values) const {
      if constexpr (kIsFloat) {
        return hn::MulAdd(values, weight, total);
      } else if constexpr (kIs16x8) {
        return total + LongPair::product(values, weight);
      } else {
        return total + values * weight;
      }
    }

    [[nodiscard]] HWY_INLINE V finish(const Total& total, int64_t /*taps*/) const {
      if constexpr (kIsFloat) {
        return op.clamp_(total + block.finisher);
      } else if constexpr (kIs16x8) {
        return op.encoder_(block.finisher(total));
      } else {
        // The input's zero point leaves all taps at once.
        return op.encoder_(block.finisher(total - weight_sum * op.input_zero_point_));
      }
    }
  };

  static size_t scratch_bytes(const Params& params) {
    const auto taps = static_cast<size_t>(params.second.count / params.output_channels);
    return alignof(Block) + blocks_of(params) * (sizeof(Block) + taps * sizeof(V));
  }

  DepthwiseConv(const Params& params, const Buffers& buffers, Rounding rounding)
      : encoder_(Encoder::of(params)),
        clamp_(Clamp<float>::of(params.clamp)),
        input_zero_point_(splat(params.input.zero_point)),
        spreads_(params.output_channels != params.input_channels) {
    void* memory = buffers.scratch;
    size_t room = scratch_bytes(params);
    auto* block = static_cast<Block*>(std::align(alignof(Block), sizeof(Block), memory, room));
    auto* weights = reinterpret_cast<V*>(block + blocks_of(params));
    blocks_ = block;

    const int64_t channels = params.output_channels;
    const int64_t copies = channels / params.input_channels;
    const auto* filter = static_cast<const Weight*>(buffers.second);
    const V filter_zero_point = splat(static_cast<Lane>(params.second.zero_point));
    for (int64_t channel = 0; channel < channels; channel += kLanes<Lane>, ++block) {
      new (block) Block{finisher_at(channel, channels - channel, buffers, rounding),
                        spreads_ ? spread_of(channel % copies, copies) : splat(0), channel / copies,
                        weights};
      for (int64_t at = channel; at < params.second.count; at += channels) {
        V weight = load<Lane>(filter + at, params.second.count - at) - filter_zero_point;
        if constexpr (kIs16x8) weight *= block->finisher.mantissa;
        new (weights++) V(weight);
      }
    }
  }

  [[nodiscard]] HWY_INLINE Fold fold(int64_t channel) const {
    const Block& block = blocks_[static_cast<size_t>(channel) / kLanes<Lane>];
    return {*this, block, block.source, splat(Lane{0}), splat(Lane{0})};
  }

 private:
  static size_t blocks_of(const Params& params) {
    return static_cast<size_t>((params.output_channels + kLanes<Lane> - 1) / kLanes<Lane>);
  }

  // The first lane is copy number `copy` of its input channel.
  static Ints spread_of(int64_t copy, int64_t copies) {
    std::array<int32_t, kLanes<Lane>> sources;
    for (int32_t& source : sources) source = static_cast<int32_t>(copy++ / copies);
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
  // Packing can make a filter 64 times as large, which would defeat the limit on a model's size.
  constexpr size_t kMaxScratchBytes = size_t{128} << 20;
  const size_t scratch_bytes = DepthwiseConv<T>::scratch_bytes(params);
  if (most_taps(params.window) > DepthwiseConv<T>::kMaxTaps || scratch_bytes > kMaxScratchBytes)
    return {};
  return {depthwise_conv<T>, scratch_bytes};
}

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
