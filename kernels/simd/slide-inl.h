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

// An `Op` names its `Lane` and `Total`, and `op.fold(channel)` starts on one vector of output
// channels with:
//   source                the first input channel that they read
//   initial()             the value of an empty window
//   arrange(values)       from input channels to output channels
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
    const bool overlaps =
        offsets.columns == kRunTaps && offsets.column_step == region.origins.column_step;
    std::array<Pixel, kBlock> block;
    size_t waiting = 0;
    for (int64_t row = 0; row < region.outputs.rows; ++row) {
      for (int64_t column = 0; column < region.outputs.columns; ++column) {
        const Pixel pixel{region.origins.at(row, column), region.outputs.at(row, column)};
        const int64_t last = column + kRun - 1;
        if (overlaps && last < region.outputs.columns &&
            region.origins.at(row, last) < unsafe_origin) {
          compute<kRun>(region, &pixel);
          column = last;
          continue;
        }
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
  using V = Vector<Lane>;
  using Total = Op::Total;

  // Pixels that are computed together share their weights, and hide each other's latency. Those of
  // a block may lie anywhere. A run is neighbours whose windows overlap, so they share loads too.
  static constexpr int64_t kBlock = 4;
  static constexpr int64_t kRun = 6;
  static constexpr int64_t kRunTaps = 3;

  struct Pixel {
    int64_t origin;
    int64_t output;
  };

  // A run is given by its first pixel.
  template <int64_t kPixels>
  HWY_NOINLINE void compute(const Region& region, const Pixel* given) const {
    const Grid offsets = region.offsets;
    const Grid taps = region.taps;
    const int64_t channels = params_.output_channels;
    const T* inputs[kPixels];
    T* outputs[kPixels];
    for (int64_t i = 0; i < kPixels; ++i) {
      // A pixel with no tap has an origin outside the input.
      inputs[i] = input_ + (taps.count() == 0 ? 0 : given[kPixels == kRun ? 0 : i].origin);
      outputs[i] = output_ + (kPixels == kRun ? given->output + i * channels : given[i].output);
    }
    for (int64_t channel = 0; channel < channels; channel += kLanes<Lane>) {
      auto fold = op_.fold(channel);
      Total totals[kPixels]{};  // Without braces g++ calls a constructor for the wrong target.
      for (Total& total : totals) total = fold.initial();
      LITECHECK_NO_UNROLL
      for (int64_t row = 0; row < offsets.rows; ++row) {
        const int64_t start = offsets.at(row, 0) + fold.source;
        if constexpr (kPixels == kRun) {
          add_to_run(fold, inputs[0] + start, offsets.column_step, taps.at(row, 0), totals);
        } else {
          LITECHECK_NO_UNROLL
          for (int64_t column = 0; column < offsets.columns; ++column) {
            fold.next_tap(taps.at(row, 0) + column);
            add_to_block(fold, inputs, start + column * offsets.column_step, totals);
          }
        }
      }
      // All before the first store, which for all that the compiler knows changes the constants.
      V results[kPixels];
      for (int64_t i = 0; i < kPixels; ++i) results[i] = fold.finish(totals[i], taps.count());
      for (int64_t i = 0; i < kPixels; ++i)
        store(results[i], outputs[i] + channel, channels - channel);
    }
  }

  // One row of taps.
  template <typename Fold>
  HWY_INLINE static void add_to_run(Fold& fold, const T* input, int64_t step, int64_t first_tap,
                                    Total (&totals)[kRun]) {
    V values[kRun + kRunTaps - 1];
    for (int64_t i = 0; i < kRun + kRunTaps - 1; ++i)
      values[i] = fold.arrange(load<Lane>(input + i * step));
    for (int64_t tap = 0; tap < kRunTaps; ++tap) {
      fold.next_tap(first_tap + tap);
      for (int64_t i = 0; i < kRun; ++i) totals[i] = fold.add(totals[i], values[i + tap]);
    }
  }

  // One tap. Only a lone pixel may lie at the input's end.
  template <typename Fold, size_t kPixels>
  HWY_INLINE void add_to_block(const Fold& fold, const T* (&inputs)[kPixels], int64_t offset,
                               Total (&totals)[kPixels]) const {
    for (size_t i = 0; i < kPixels; ++i) {
      const T* from = inputs[i] + offset;
      const V values =
          kPixels == 1 ? load<Lane>(from, input_ + params_.input.count - from) : load<Lane>(from);
      totals[i] = fold.add(totals[i], fold.arrange(values));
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
