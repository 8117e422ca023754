// Copies pixels that lie a stride apart to one row, and repeats each of their elements.
#if defined(LITECHECK_SIMD_SPREAD) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_SPREAD
#undef LITECHECK_SIMD_SPREAD
#else
#define LITECHECK_SIMD_SPREAD
#endif

#include "kernels/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

// Runs over by less than a vector.
template <typename T>
HWY_INLINE void fill(T value, T* to, int64_t count) {
  LITECHECK_NO_UNROLL
  for (int64_t i = 0; i < count; i += kLanes<T>) store(splat(value), to + i);
}

template <typename T>
class Spreader {
 public:
  Spreader(const Params& params, const Buffers& buffers)
      : input_(static_cast<const T*>(buffers.input)),
        input_count_(params.input.count),
        channels_(params.input_channels),
        stride_(params.window.width.stride),
        copies_(params.output_channels / params.input_channels),
        in_piece_(kPiece / copies_) {
    const auto copies = static_cast<size_t>(copies_);
    for (size_t i = 0; i < order_.size(); ++i)
      order_[i] = static_cast<uint8_t>(i / sizeof(T) / copies * sizeof(T) + i % sizeof(T));
  }

  // Runs over by less than a vector.
  HWY_INLINE void operator()(int64_t first_pixel, int64_t pixels, T* to) const {
    const auto [runs, length] = runs_of(pixels, channels_, stride_);
    const int64_t step = stride_ * channels_;
    int64_t start = first_pixel * channels_;
    if (length <= in_piece_) return shuffle(start, start + runs * step, step, to, length * copies_);
    if (copies_ == 1) return copy(start, step, {runs, length}, to);
    for (int64_t run = 0; run < runs; ++run, start += step, to += length * copies_) {
      if (in_piece_ > 0) {
        shuffle(start, start + length, in_piece_, to, in_piece_ * copies_);
      } else {
        for (int64_t i = 0; i < length; ++i) fill(input_[start + i], to + i * copies_, copies_);
      }
    }
  }

 private:
  // Every set can shuffle 16 bytes at will.
  using Piece = hn::Full128<T>;
  using Bytes = hn::Full128<uint8_t>;
  static constexpr int64_t kPiece = hn::MaxLanes(Piece{});

  static HWY_INLINE hn::Vec<Piece> arrange(hn::Vec<Piece> values, hn::Vec<Bytes> order) {
    return hn::BitCast(Piece{}, hn::TableLookupBytes(hn::BitCast(Bytes{}, values), order));
  }

  HWY_INLINE void copy(int64_t start, int64_t step, Runs runs, T* to) const {
    const int64_t end = start + runs.count * step;
    const bool is_short = runs.length <= 8 * kLanes<T>;
    const int64_t safe_end = is_short ? std::min(end, input_count_ - runs.length - kLanes<T>) : 0;
    for (; start < safe_end; start += step, to += runs.length) {
      LITECHECK_NO_UNROLL
      for (int64_t i = 0; i < runs.length; i += kLanes<T>)
        store(load<T>(input_ + start + i), to + i);
    }
    for (; start < end; start += step, to += runs.length)
      std::copy_n(input_ + start, runs.length, to);
  }

  HWY_INLINE void shuffle(int64_t start, int64_t end, int64_t step, T* to, int64_t to_step) const {
    const auto order = hn::LoadU(Bytes{}, order_.data());
    const T* input = input_;
    const int64_t safe_end = std::min(end, input_count_ - kPiece + 1);
    LITECHECK_NO_UNROLL
    for (; start < safe_end; start += step, to += to_step)
      hn::StoreU(arrange(hn::LoadU(Piece{}, input + start), order), Piece{}, to);
    for (; start < end; start += step, to += to_step) {
      const auto last =
          load_part(Piece{}, input + start, static_cast<size_t>(input_count_ - start));
      hn::StoreU(arrange(last, order), Piece{}, to);
    }
  }

  const T* input_;
  int64_t input_count_;
  int64_t channels_;
  int64_t stride_;
  int64_t copies_;
  // The elements whose copies all fit in a piece.
  int64_t in_piece_;
  std::array<uint8_t, 16> order_{};
};

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
