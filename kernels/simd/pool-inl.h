// AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D, one axis at a time.
#if defined(LITECHECK_SIMD_POOL) == defined(HWY_TARGET_TOGGLE)
#ifdef LITECHECK_SIMD_POOL
#undef LITECHECK_SIMD_POOL
#else
#define LITECHECK_SIMD_POOL
#endif

#include <limits>

#include "kernels/simd/lanes-inl.h"
#include "kernels/simd/windows.h"

HWY_BEFORE_NAMESPACE();
namespace litecheck::kernels::simd::HWY_NAMESPACE {

// sum / cells with ties away from zero, for quotients up to 2^16 and sums up to 2^30.
HWY_INLINE Ints mean(Ints sum, int32_t cells) {
  const Ints dividend = hn::Abs(sum) + splat(cells / 2);
  // The float quotient is off by far less than a half, so it rounds to the floor or one above.
  Ints quotient =
      hn::NearestInt(hn::ConvertTo(Tag<float>{}, dividend) * splat(1 / static_cast<float>(cells)));
  quotient += hn::BroadcastSignBit(dividend - quotient * splat(cells));
  return hn::IfThenElse(sum < splat(0), hn::Neg(quotient), quotient);
}

HWY_INLINE Vector<float> mean(Vector<float> sum, int32_t cells) {
  return sum * splat(1 / static_cast<float>(cells));
}

// For each output row, the window's rows are folded into one row of totals, and then its columns.
// The first pass knows nothing of pixels, nor does the second at stride 1, so few channels still
// fill their vectors. Where that saves little, the second pass reads all rows of the input itself.
template <typename T, litecheck_op kOp>
class Pool {
  static constexpr bool kIsMax = kOp == LITECHECK_MAX_POOL_2D;
  static constexpr bool kIsL2 = kOp == LITECHECK_L2_POOL_2D;
  using Lane = std::conditional_t<kIsMax, T, Wide<T>>;
  using V = Vector<Lane>;

 public:
  static Routine routine(const Params& params) {
    const Params long_rows = with_long_rows(params);
    // The first of two passes also folds the columns that a long stride skips.
    const WindowAxis& width = long_rows.window.width;
    const int64_t columns_read = int64_t{width.output} * std::min(width.filter, width.input);
    if (!takes_one_pass(long_rows) && width.input / 64 > columns_read) return {};
    const int64_t totals = row_size(long_rows) + kLanes<Lane>;
    return {run, scratch_for(totals * int64_t{sizeof(Lane)})};
  }

 private:
  // Vectors that are folded together share the loops over the taps, and hide each other's latency.
  static constexpr int64_t kGroup = 4;
  // Whether a row of the input could stand for a row of totals.
  static constexpr bool kInputIsTotals = std::is_same_v<T, Lane> && !kIsL2;

  struct Steps {
    int64_t count;
    int64_t size;
  };

  struct RowPass {
    Steps outer;
    Steps inner;
    const T* input_end;

    [[nodiscard]] HWY_INLINE V read(const T* from, bool may_run_over) const {
      const V values = may_run_over ? load<Lane>(from, input_end - from) : load<Lane>(from);
      if constexpr (kIsL2) return values * values;
      return values;
    }
    HWY_INLINE void write(V total, Lane* to, bool /*may_run_over*/) const { store(total, to); }
  };

  struct ColumnPass {
    Clamp<Lane> clamp;
    Steps outer;
    Steps inner;
    int32_t cells;
    const T* output_end;

    [[nodiscard]] HWY_INLINE V read(const Lane* from, bool /*may_run_over*/) const {
      return load<Lane>(from);
    }
    HWY_INLINE void write(V total, T* to, bool may_run_over) const {
      if constexpr (!kIsMax) total = mean(total, cells);
      if constexpr (kIsL2) total = hn::Sqrt(total);
      store(clamp(total), to, may_run_over ? output_end - to : kLanes<Lane>);
    }
  };

  static int64_t row_size(const Params& params) {
    return int64_t{params.window.width.input} * params.input_channels;
  }

  // A second pass stores and loads again, and leaves memory idle meanwhile.
  static bool takes_one_pass(const Params& params) {
    const int64_t rows = std::min(params.window.height.filter, params.window.height.input);
    const WindowAxis& width = params.window.width;
    return kInputIsTotals && params.input_channels >= kGroup * kLanes<Lane> &&
           most_taps(params.window) / 2 <= rows * width.stride + width.filter;
  }

  // The vectors lie `from_step` and `to_step` apart.
  template <int64_t kVectors, bool kMayRunOver, typename Pass, typename From, typename To>
  static HWY_INLINE void fold(const Pass& pass, const From* from, int64_t from_step, To* to,
                              int64_t to_step) {
    V totals[kVectors];
    for (V& total : totals) total = splat(kIsMax ? std::numeric_limits<Lane>::lowest() : Lane{0});
    LITECHECK_NO_UNROLL
    for (int64_t outer = 0; outer < pass.outer.count; ++outer) {
      LITECHECK_NO_UNROLL
      for (int64_t inner = 0; inner < pass.inner.count; ++inner) {
        const From* tap = from + outer * pass.outer.size + inner * pass.inner.size;
        for (int64_t i = 0; i < kVectors; ++i) {
          const V values = pass.read(tap + i * from_step, kMayRunOver);
          totals[i] = kIsMax ? hn::Max(totals[i], values) : totals[i] + values;
        }
      }
    }
    for (int64_t i = 0; i < kVectors; ++i) pass.write(totals[i], to + i * to_step, kMayRunOver);
  }

  // One vector of each of kRuns runs at a time. The last ends with its run, and runs over only if
  // the run is shorter.
  template <int64_t kRuns, typename Pass, typename From, typename To>
  static HWY_INLINE void fold_across(const Pass& pass, const From* from, int64_t from_step,
                                     int64_t at, int64_t length, To* to) {
    const int64_t last = std::max<int64_t>(length - kLanes<Lane>, 0);
    LITECHECK_NO_UNROLL
    for (; at < length; at += kLanes<Lane>) {
      const int64_t start = std::min(at, last);
      fold<kRuns, true>(pass, from + start, from_step, to + start, length);
    }
  }

  template <typename Pass, typename From, typename To>
  static HWY_INLINE void fold_run(const Pass& pass, const From* from, int64_t length, To* to) {
    int64_t at = 0;
    for (; at + kGroup * kLanes<Lane> <= length; at += kGroup * kLanes<Lane>)
      fold<kGroup, false>(pass, from + at, kLanes<Lane>, to + at, kLanes<Lane>);
    fold_across<1>(pass, from, 0, at, length, to);
  }

  // `totals` has `unfolded` rows, which stand for `rows` of the input.
  static HWY_NOINLINE void fold_columns(const Params& params, const Lane* totals, int64_t unfolded,
                                        int64_t rows, T* output, const T* output_end) {
    const WindowAxis width = params.window.width;
    const int64_t channels = params.input_channels;
    const auto clamp = Clamp<Lane>::of(params.clamp);
    const Steps outer{kInputIsTotals ? unfolded : 1, row_size(params)};
    for (int64_t x = 0; x < width.output;) {
      const Taps columns = taps_at(width, x);
      const int64_t taps = columns.end - columns.first;
      // Windows that meet no padding go together.
      const int64_t pixels =
          taps < width.filter ? 1 : (width.input - columns.origin - taps) / width.stride + 1;
      const ColumnPass pass{
          clamp, outer, {taps, channels}, static_cast<int32_t>(rows * taps), output_end};
      const auto [runs, length] = runs_of(pixels, channels, width.stride);
      const Lane* from = totals + (columns.origin + columns.first) * channels;
      const int64_t step = width.stride * channels;
      int64_t run = 0;
      for (; length < kGroup * kLanes<Lane> && run + kGroup <= runs; run += kGroup)
        fold_across<kGroup>(pass, from + run * step, step, 0, length, output + run * length);
      for (; run < runs; ++run) fold_run(pass, from + run * step, length, output + run * length);
      output += pixels * channels;
      x += pixels;
    }
  }

  static const char* run(const Params& given, const Buffers& buffers, Rounding /*rounding*/) {
    const Params params = with_long_rows(given);
    const Window& window = params.window;
    const int64_t size = row_size(params);
    const auto* input = static_cast<const T*>(buffers.input);
    auto* output = static_cast<T*>(buffers.output);
    const T* output_end = output + params.output.count;
    auto* totals = in_scratch<Lane>(buffers, 0);
    const bool is_one_pass = takes_one_pass(params);
    for (int64_t batch = 0; batch < window.batches; ++batch) {
      for (int64_t y = 0; y < window.height.output; ++y) {
        const Taps taps = taps_at(window.height, y);
        const int64_t rows = taps.end - taps.first;
        const T* first = input + (batch * window.height.input + taps.origin + taps.first) * size;
        if (!is_one_pass) {
          fold_run(RowPass{{1, 0}, {rows, size}, input + params.input.count}, first, size, totals);
          fold_columns(params, totals, 1, rows, output, output_end);
        } else if constexpr (kInputIsTotals) {
          fold_columns(params, first, rows, rows, output, output_end);
        }
        output += int64_t{window.width.output} * params.input_channels;
      }
    }
    return nullptr;
  }
};

template <typename T>
Routine pool_routine(const Params& params) {
  if (params.op == LITECHECK_MAX_POOL_2D) return Pool<T, LITECHECK_MAX_POOL_2D>::routine(params);
  if constexpr (std::is_floating_point_v<T>) {
    if (params.op == LITECHECK_L2_POOL_2D) return Pool<T, LITECHECK_L2_POOL_2D>::routine(params);
  } else {
    constexpr int64_t kLargestCode = int64_t{std::numeric_limits<T>::max()} + 1;
    if (most_taps(params.window) > (1 << 30) / kLargestCode) return {};
  }
  return Pool<T, LITECHECK_AVERAGE_POOL_2D>::routine(params);
}

}  // namespace litecheck::kernels::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
