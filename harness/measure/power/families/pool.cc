#include <limits>

#include "harness/measure/power/fault.h"

namespace litecheck::harness::power {
namespace {

// Quantized AVERAGE_POOL_2D and MAX_POOL_2D.
class Pool : public WindowKernel {
 public:
  void prepare() override {
    const auto& pool = options<schema::Pool2DOptionsT>();
    height = {.filter = pool.filter_height, .stride = pool.stride_h, .padding = pool.padding};
    width = {.filter = pool.filter_width, .stride = pool.stride_w, .padding = pool.padding};
    prepare_window(tensor(0).shape, node->output().shape);
    channels = at(tensor(0).shape, 3);
    prepare_output(pool.fused_activation_function);
  }

  void eval() override {
    std::vector<int64_t> results(static_cast<size_t>(channels));
    int64_t next = 0;
    for (int64_t batch = 0; batch < batches; ++batch) {
      for (int64_t y = 0; y < height.output; ++y) {
        for (int64_t x = 0; x < width.output; ++x, next += channels) {
          for (int64_t channel = 0; channel < channels; ++channel) {
            const int64_t code = pool(batch, cells_of(height, y), cells_of(width, x), channel);
            at(results, channel) = encode(code - output_zero_point);
          }
          store(next, results);
        }
      }
    }
  }

 protected:
  struct Cells {
    int64_t first;
    int64_t end;
  };

  [[nodiscard]] virtual Cells cells_of(const Axis& axis, int64_t position) const {
    const int64_t start = position * axis.stride - axis.pad;
    return {std::max<int64_t>(start, 0), std::min(start + axis.filter, axis.input)};
  }
  [[nodiscard]] virtual int64_t lowest() const { return code_range(output.type).min; }
  [[nodiscard]] virtual int64_t average(int64_t sum, int64_t cells) const {
    return divide(sum < 0 ? sum - cells / 2 : sum + cells / 2, cells);
  }
  [[nodiscard]] virtual int64_t pool(int64_t batch, Cells rows, Cells columns,
                                     int64_t channel) const {
    int64_t sum = 0;
    int64_t cells = 0;
    int64_t largest = lowest();
    for (int64_t y = rows.first; y < rows.end; ++y) {
      for (int64_t x = columns.first; x < columns.end; ++x, ++cells) {
        const int64_t code = inputs[0][pixel(batch, y, x) * channels + channel];
        sum += code;
        largest = std::max(largest, code);
      }
    }
    return is(OpCode::MAX_POOL_2D) ? largest : average(sum, cells);
  }
  virtual void store(int64_t first, const std::vector<int64_t>& results) const {
    for (const int64_t result : results) output.set(first++, result);
  }

  int64_t channels = 0;
};

struct TruncatesAverage : Pool {
  int64_t average(int64_t sum, int64_t cells) const override { return sum / cells; }
};

struct SumsInInt16 : Pool {
  int64_t average(int64_t sum, int64_t cells) const override {
    return Pool::average(static_cast<int16_t>(sum), cells);
  }
};

struct MultipliesByReciprocal : Pool {
  int64_t average(int64_t sum, int64_t cells) const override {
    return Pool::average(sum * Pool::average(1 << 15, cells), 1 << 15);
  }
};

struct StartsAboveLowest : Pool {
  int64_t lowest() const override { return -code_range(output.type).max; }
};

struct PassesOneBatch : Pool {
  void prepare() override {
    Pool::prepare();
    batches = 1;
  }
};

struct SwapsPaddingArguments : Pool {
  int64_t leading_pad(const Axis& axis) const override {
    Axis swapped = &axis == &height ? width : height;
    swapped.stride = axis.stride;
    return Pool::leading_pad(swapped);
  }
};

struct TranchesShareInput : Pool {
  int64_t pool(int64_t batch, Cells rows, Cells columns, int64_t channel) const override {
    return Pool::pool(batch, rows, columns, channel % 256);
  }
};

// A mask for n lanes of 16 bits enables 2n bytes of a vector of 16.
struct MasksTailByHalfwords : Pool {
  void store(int64_t first, const std::vector<int64_t>& results) const override {
    Pool::store(first, results);
    const int64_t tail = channels % 16;
    for (int64_t lane = tail; lane < std::min<int64_t>(2 * tail, 16); ++lane)
      output.set(first + channels - tail + lane, lowest());
  }
};

struct WantsEqualScales : Pool {
  void prepare() override {
    refuse_if(scale_of(tensor(0)) != scale_of(node->output()), "the scales differ");
    Pool::prepare();
  }
};

struct SizesInInt32 : Pool {
  int64_t leading_pad(const Axis& axis) const override {
    as_int32(axis.input + axis.stride);
    return static_cast<int16_t>(as_int32(Pool::leading_pad(axis)));
  }
};

}  // namespace

Family pool_family() {
  using enum Setting;
  constexpr OpCode kAverage = OpCode::AVERAGE_POOL_2D;
  constexpr OpCode kMax = OpCode::MAX_POOL_2D;
  // clang-format off
  return {{{"pool", "", plant<Pool>, {kAverage, kMax}, {UINT8, INT8, INT16}}}, {
    {"F18", "Truncates the average", plant<TruncatesAverage>, {kAverage}, {INT8},
     "filter_size > 1 and input_size > 1"},
    {"F19", "Always passes one batch", plant<PassesOneBatch>, {kAverage, kMax}, {INT8}, "batch > 1"},
    {"F20", "Pads each axis by the other's sizes", plant<SwapsPaddingArguments>, {kMax}, {INT8},
     "padding = SAME and filter_size > 2"},
    guarded({"F43", "A tail mask for halfwords stores too much", plant<MasksTailByHalfwords>, {kMax},
             {INT8}, "channels % 16 != 0"}),
    lacking({"does not rescale"},
            {"F58", "Accepts differing quantization", plant<Pool>, {kAverage, kMax}, {INT8}}),
    lacking({"a stride is below"}, {"S10", "Divides by an unchecked stride", plant<Pool>, {kMax}, {INT8}}),
    lacking({"the filter is empty"},
            {"S11", "Does not check the filter's size", plant<Pool>, {kAverage}, {INT8}}),
    {"S12", "Refuses scales one float step apart", plant<WantsEqualScales>, {kAverage}, {INT8},
     "scales_differ = true", kFailOnRefusal},
    {"S13", "Works out sizes in int32", plant<SizesInInt32>, {kAverage, kMax}, {INT8}, "", kAllTiers},
    large({"X12", "Sums a window in 16 bits", plant<SumsInInt16>, {kAverage}, {INT8}, "taps > 256"}),
    {"X13", "Multiplies by a 15-bit reciprocal", plant<MultipliesByReciprocal>, {kAverage}, {INT8},
     "taps > 2"},
    {"X14", "Starts the maximum at -127", plant<StartsAboveLowest>, {kMax}, {INT8}},
    large({"X15", "Tranches of 256 channels read the first", plant<TranchesShareInput>, {kMax},
           {INT8}, "channels > 256"}),
  }};
  // clang-format on
}

}  // namespace litecheck::harness::power
