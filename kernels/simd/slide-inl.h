// The loops that depthwise convolution and the pools share. Lanes are channels.
#if defined(LITECHECK_SIMD_SLIDE) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_SLIDE
#undef LITECHECK_SIMD_SLIDE
#else
#define LITECHECK_SIMD_SLIDE
#endif

#include "kernels/simd/lanes-inl.h"
#include "kernels/simd/regions.h"

// Rows of taps are short, so the set-up of an unrolled loop would cost more than it saves.
#define LITECHECK_NO_UNROLL _Pragma("GCC unroll 1")

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

// An `Op` names its `Lane`, and `op.fold(channel)` starts on one vector of output channels with:
//   source                the first input channel that they read
//   initial()             the value of an empty window
//   next_tap(number)      called before each tap's values are added
//   add(total, values)
//   finish(total, taps)   the clamped output
template <typename T, typename Op>
class Slide {
 public:
  Slide(const Params& params, const Buffers& buffers, const Op& op)
      : op_(op),
        params_(params),
        input_(static_cast<const T*>(buffers.input)),
        output_(static_cast<T*>(buffers.output)) {}

  HWY_NOINLINE void operator()(const Region& region) const {
    const Grid& offsets = region.offsets;
    // A vector may reach into the next pixel. From this origin on it could leave the tensor.
    const int64_t unsafe_origin = params_.input.count - params_.input_channels - kLanes<Lane> -
                                  offsets.at(offsets.rows - 1, offsets.columns - 1);
    std::array<Pixel, kBlock> block;
    size_t waiting = 0;
    for (int64_t row = 0; row < region.outputs.rows; ++row) {
      for (int64_t column = 0; column < region.outputs.columns; ++column) {
        const Pixel pixel{region.origins.at(row, column), region.outputs.at(row, column)};
        if (pixel.origin >= unsafe_origin) {
          compute<1>(region, &pixel);
          continue;
        }
        block[waiting++] = pixel;
        if (waiting < kBlock) continue;
        compute<kBlock>(region, block.data());
        waiting = 0;
      }
    }
    for (size_t i = 0; i < waiting; ++i) compute<1>(region, &block[i]);
  }

 private:
  using Lane = Op::Lane;

  // Pixels that are computed together share their weights, and hide each other's latency.
  static constexpr size_t kBlock = 4;

  struct Pixel {
    int64_t origin;
    int64_t output;
  };

  // Only a lone pixel may lie at the input's end.
  template <size_t kPixels>
  HWY_NOINLINE void compute(const Region& region, const Pixel* pixels) const {
    const Grid offsets = region.offsets;
    const Grid taps = region.taps;
    const int64_t channels = params_.output_channels;
    for (int64_t channel = 0; channel < channels; channel += kLanes<Lane>) {
      auto fold = op_.fold(channel);
      Vector<Lane> totals[kPixels];
      for (auto& total : totals) total = fold.initial();
      for (int64_t row = 0; row < offsets.rows; ++row) {
        LITECHECK_NO_UNROLL
        for (int64_t column = 0; column < offsets.columns; ++column) {
          fold.next_tap(taps.at(row, column));
          const int64_t offset = offsets.at(row, column) + fold.source;
          for (size_t i = 0; i < kPixels; ++i) {
            const int64_t at = pixels[i].origin + offset;
            if constexpr (kPixels == 1) {
              totals[i] = fold.add(totals[i], load<Lane>(input_ + at, params_.input.count - at));
            } else {
              totals[i] = fold.add(totals[i], load<Lane>(input_ + at));
            }
          }
        }
      }
      for (auto& total : totals) total = fold.finish(total, taps.count());
      for (size_t i = 0; i < kPixels; ++i)
        store(totals[i], output_ + pixels[i].output + channel, channels - channel);
    }
  }

  const Op& op_;
  const Params& params_;
  const T* input_;
  T* output_;
};

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
