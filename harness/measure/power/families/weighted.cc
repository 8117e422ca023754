#include "harness/measure/power/families/weighted.h"

#include <cmath>

#include "harness/measure/power/fault.h"

namespace litecheck::harness::power {
namespace {

int64_t round_up(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// Geometry.

struct CapsTapsByInput : Weighted {
  int64_t taps(const Axis& axis) const override { return axis.input; }
};

struct PadsWithoutDilation : Weighted {
  int64_t leading_pad(const Axis& axis) const override {
    Axis undilated = axis;
    undilated.dilation = 1;
    return Weighted::leading_pad(undilated);
  }
};

struct PadsSymmetrically : Weighted {
  void eval_pixel(Place place) override {
    const auto fits = [&](const Axis& axis, int64_t position) {
      return position * axis.stride + span(axis) <= axis.input + 2 * axis.pad;
    };
    const bool copies = height.pad > 0 || width.pad > 0;
    if (!copies || (fits(height, place.y) && fits(width, place.x))) Weighted::eval_pixel(place);
  }
};

struct SkipsBorderTests : Weighted {
  int64_t source(const Axis& axis, int64_t position, int64_t tap) const override {
    if (height.pad > 0 || width.pad > 0) return Weighted::source(axis, position, tap);
    return position * axis.stride + tap * axis.dilation;
  }
};

struct CopiesBelowOneRow : Weighted {
  void prepare() override {
    Weighted::prepare();
    if (height.pad > 0 || width.pad > 0) height.pad = 1;
  }
};

struct IndexesFilterByInputDepth : Weighted {
  int64_t filter_index(int64_t channel, int64_t tap) const override {
    return (channel * height.filter * width.filter + tap) * input_depth;
  }
};

struct PadsWithCodeZero : Weighted {
  bool reads_padding() const override { return true; }
  double dot_with_padding(int64_t filter_index) const override {
    return dot(std::vector<double>(static_cast<size_t>(depth)),
               slice(inputs[1].values, filter_index, depth));
  }
};

// The first row that leaves the rolling buffer is that of the first whole stride past the padding.
struct FlushesWholeStrides : Weighted {
  void prepare() override {
    Weighted::prepare();
    if (depth <= 16) height.pad = round_up(height.pad, height.stride);
  }
};

struct KeepsOutputPointer : Weighted {
  int64_t output_index(Place /*place*/) const override { return 0; }
};

struct ReadsSizesFromFirstAxes : Weighted {
  void prepare() override {
    Weighted::prepare();
    if (scales.size() == 1) return;
    batches = at(node->output().shape, 0);
    channels = channels_per_group = at(node->output().shape, 1);
  }
};

struct GivesUpOnShortRows : Weighted {
  void prepare() override {
    Weighted::prepare();
    if (height.input != 1 || height.filter != 1) return;
    const int64_t left = round_up(width.pad, width.stride) / width.stride;
    const int64_t right = round_up(total_pad(width) - width.pad, width.stride) / width.stride;
    const int64_t middle = std::max<int64_t>(width.output - left - right, 0);
    refuse_if(left + middle + right != width.output, "the regions do not add up");
  }
};

struct SpansInInt32 : Weighted {
  int64_t span(const Axis& axis) const override { return as_int32(Weighted::span(axis)); }
};

struct WidePointwiseIgnoresStride : Weighted {
  void prepare() override {
    Weighted::prepare();
    const bool is_matrix_product =
        height.filter * width.filter == 1 && depth % 16 == 0 && channels_per_group >= 16;
    if (is_matrix_product) height.stride = width.stride = 1;
  }
};

// Works in tiles of 8 by 8 outputs. Those on the top and left edges have code of their own.
struct InnerTilesIgnoreStride : Weighted {
  void eval_pixel(Place place) override {
    is_inner_ = height.filter == 3 && width.filter == 3 && place.y >= 8 && place.x >= 8;
    Weighted::eval_pixel(place);
  }
  int64_t source(const Axis& axis, int64_t position, int64_t tap) const override {
    if (!is_inner_) return Weighted::source(axis, position, tap);
    Axis tile = axis;
    tile.pad -= position / 8 * 8;
    return Weighted::source(tile, position % 8, tap);
  }

 private:
  bool is_inner_ = false;
};

// With 8 outputs for each input channel it takes 4 input channels at a time, and always the first.
struct MultiplierPathRereadsInput : Weighted {
  double dot(std::span<const double> values, std::span<const double> weights) const override {
    const int64_t index = values.data() - inputs[0].values.data();
    const int64_t back = channels_per_group == 8 && input_depth % 4 == 0 ? index % input_depth : 0;
    return Weighted::dot(slice(inputs[0].values, index - back + back % 4, 1), weights);
  }
};

// Arithmetic.

struct ClampsToType : Weighted {
  void prepare_output(Activation /*activation*/) override {
    Weighted::prepare_output(Activation::NONE);
  }
};

struct TruncatesUpperLimit : Weighted {
  void prepare_output(Activation activation) override {
    Weighted::prepare_output(activation);
    const double top = std::trunc(range.real_max / scale_of(node->output()));
    range.max = static_cast<int32_t>(
        std::min<double>(top + static_cast<double>(output_zero_point), range.max));
  }
};

// Of four values at a time, two get the lower half of the packed offset and two the upper.
struct PacksOffsetUnmasked : Weighted {
  double dot(std::span<const double> values, std::span<const double> weights) const override {
    const int64_t packed = input_offset << 16 | input_offset;
    double sum = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      const bool is_upper = i < values.size() / 4 * 4 && i % 4 >= 2;
      sum += (values[i] + static_cast<int16_t>(packed >> (is_upper ? 16 : 0))) * weights[i];
    }
    return sum;
  }
};

struct NarrowsSumWithoutBias : Weighted {
  int64_t rescale(int64_t value, Scale scale) const override {
    return Weighted::rescale(node->has_input(2) ? value : static_cast<int32_t>(value), scale);
  }
};

struct NarrowsBias : Weighted {
  int64_t bias(Place place, int64_t channel) const override {
    return static_cast<int32_t>(Weighted::bias(place, channel));
  }
};

struct LeftoverRowsLackBias : Weighted {
  int64_t bias(Place place, int64_t channel) const override {
    const bool is_leftover = batches >= 4 && place.batch >= batches / 4 * 4;
    return is_leftover ? 0 : Weighted::bias(place, channel);
  }
};

struct UsesFirstScale : Weighted {
  Scale scale_for(int64_t /*channel*/) const override { return scales[0]; }
};

struct BlocksShareScales : Weighted {
  Scale scale_for(int64_t channel) const override { return Weighted::scale_for(channel % 128); }
};

struct DropsFilterZeroPoint : Weighted {
  void prepare() override {
    Weighted::prepare();
    filter_offset = 0;
  }
};

struct MultipliesScalesInFloat : Weighted {
  double multiplier(double input, double filter, double result) const override {
    return static_cast<float>(input) * static_cast<float>(filter) / static_cast<float>(result);
  }
};

struct KeepsTwelveBits : Weighted {
  Scale make_scale(double real) const override {
    Scale scale = Weighted::make_scale(real);
    scale.fixed.mantissa &= ~((1 << 19) - 1);
    return scale;
  }
};

struct MantissaWrapsAtOne : Weighted {
  Scale make_scale(double real) const override {
    int shift = 0;
    const auto mantissa = static_cast<int32_t>(std::llround(std::frexp(real, &shift) * 0x1p31));
    return {real, {mantissa, shift}};
  }
};

struct CapsShortMantissa : Weighted {
  int64_t rescale(int64_t value, Scale scale) const override {
    return kernels::rescale_wide(value, scale.fixed);
  }
};

struct DropsLeftShift : Weighted {
  int64_t rescale(int64_t value, Scale scale) const override {
    scale.fixed.shift = std::min(scale.fixed.shift, 0);
    return Weighted::rescale(value, scale);
  }
};

struct LeavesOutNudge : Weighted {
  int64_t rescale(int64_t value, Scale scale) const override {
    if (scale.fixed.shift >= 0) return Weighted::rescale(value, scale);
    const int64_t product = Weighted::rescale(value, {0, {scale.fixed.mantissa, 0}});
    return ((product >> (-scale.fixed.shift - 1)) + 1) >> 1;
  }
};

struct RoundsOnce : Weighted {
  int64_t rescale(int64_t value, Scale scale) const override {
    return kernels::rescale(kernels::saturate_to_int32(value), scale.fixed,
                            kernels::Rounding::kSingle);
  }
};

struct TruncatesProduct : Weighted {
  int64_t rescale(int64_t value, Scale scale) const override {
    if (scale.fixed.shift > 0) return Weighted::rescale(value, scale);
    const int64_t product = int64_t{kernels::saturate_to_int32(value)} * scale.fixed.mantissa >> 31;
    return kernels::rounding_shift_right(static_cast<int32_t>(product), -scale.fixed.shift);
  }
};

struct RoundsUnsigned : Weighted {
  int64_t rescale(int64_t value, Scale scale) const override {
    if (is_wide || scale.fixed.shift >= 0) return Weighted::rescale(value, scale);
    const auto product =
        static_cast<int32_t>(Weighted::rescale(value, {0, {scale.fixed.mantissa, 0}}));
    const int32_t shift = -scale.fixed.shift;
    return static_cast<int32_t>((static_cast<uint32_t>(product) + (1U << (shift - 1))) >> shift);
  }
};

// Memory.

// The memory of an earlier call is no longer ours to write, so a copy stands in for it.
struct KeepsOutputAddress : Weighted {
  void eval() override {
    if (planned_ == nullptr) planned_ = output.bytes.data();
    std::vector<uint8_t> earlier_output(output.bytes.size());
    if (planned_ != output.bytes.data()) output = {output.type, earlier_output};
    Weighted::eval();
  }

 private:
  const uint8_t* planned_ = nullptr;
};

struct LoadsWeightsAligned : Weighted {
  double dot(std::span<const double> values, std::span<const double> weights) const override {
    const bool is_vector_path = height.filter * width.filter == 1 && depth % 8 == 0;
    const auto dropped = static_cast<int64_t>(is_vector_path ? inputs[1].address % 8 : 0);
    const int64_t index = weights.data() - inputs[1].values.data();
    return Weighted::dot(values, slice(inputs[1].values, index - dropped, depth));
  }
};

// The fast path copies the input into scratch with its padding.
struct SizesScratchByAnotherTest : Weighted {
  int64_t scratch_bytes() const override {
    return has_fast_shape() && height.pad == width.pad ? padded_bytes() : 0;
  }
  void eval() override {
    for (int64_t i = 0; has_fast_shape() && i < padded_bytes(); ++i) scratch.set(i, -input_offset);
    Weighted::eval();
  }

 private:
  [[nodiscard]] bool has_fast_shape() const {
    return height.filter == 3 && width.filter == 3 && channels % 16 == 0;
  }
  [[nodiscard]] int64_t padded_bytes() const {
    return (height.input + total_pad(height)) * (width.input + total_pad(width)) * input_depth;
  }
};

// The fast path widens the filter and then one image into scratch, each from an aligned address.
struct AllowsForOneGap : Weighted {
  int64_t scratch_bytes() const override { return 2 * (filter_size() + image_size()) + 15; }
  void eval() override {
    const auto base = static_cast<int64_t>(reinterpret_cast<uintptr_t>(scratch.bytes.data()) % 16);
    int64_t next = 0;
    for (const size_t operand : {1U, 0U}) {
      if (channels_per_group % 4 != 0) break;
      next = round_up(base + next, 16) - base;
      for (int64_t i = 0; i < (operand == 1 ? filter_size() : image_size()); ++i) {
        scratch.set(next++, inputs[operand][i]);
        scratch.set(next++, inputs[operand][i] >> 8);
      }
    }
    Weighted::eval();
  }

 private:
  [[nodiscard]] int64_t filter_size() const { return height.filter * width.filter * channels; }
  [[nodiscard]] int64_t image_size() const { return pixel(1, 0, 0) * input_depth; }
};

struct FourfoldPathNeedsBias : Weighted {
  int64_t bias(Place place, int64_t channel) const override {
    return channels_per_group % 4 == 0 ? inputs[2][channel] : Weighted::bias(place, channel);
  }
};

struct CountsInputsForBias : Weighted {
  int64_t bias(Place /*place*/, int64_t channel) const override {
    return node->input_count() == 3 ? inputs[2][channel] : 0;
  }
};

// Packed weights hold, for each tile of two channels, their biases and then their filters.
struct MisalignsPackedBias : Weighted {
  int64_t bias(Place place, int64_t channel) const override {
    const int64_t tile_bytes = 2 * (4 + height.filter * width.filter * depth);
    trap_if((channel / 2 * tile_bytes + channel % 2 * 4) % 4 != 0, "misaligned load");
    return Weighted::bias(place, channel);
  }
};

}  // namespace

Family weighted_family() {
  using enum Setting;
  constexpr OpCode kConv = OpCode::CONV_2D;
  constexpr OpCode kDepthwise = OpCode::DEPTHWISE_CONV_2D;
  constexpr OpCode kTransposed = OpCode::TRANSPOSE_CONV;
  constexpr OpCode kDense = OpCode::FULLY_CONNECTED;
  // clang-format off
  return {{{"weighted", "", plant<Weighted>, {kConv, kDepthwise, kTransposed, kDense}, {UINT8, INT8, INT16}}}, {
    {"F01/S02", "Clamps to the type, not the activation", plant<ClampsToType>, {kDepthwise}, {INT8},
     "activation != NONE"},
    {"F02", "Counts taps by the input's extent", plant<CapsTapsByInput>, {kDepthwise}, {INT8}},
    {"F03/S01", "Pads for the undilated filter", plant<PadsWithoutDilation>, {kDepthwise}, {INT8},
     "padding = SAME and dilation > 1 and filter_size > 1"},
    guarded({"F04", "A cached plan keeps the output's address", plant<KeepsOutputAddress>,
             {kDepthwise}, {INT8}}),
    {"F05", "Packs a negative offset without a mask", plant<PacksOffsetUnmasked>, {kConv}, {INT8},
     "input_zero_point > 1 and channels > 3"},
    {"F06", "Pads symmetrically and loses the last row", plant<PadsSymmetrically>, {kConv}, {INT8},
     "padding = SAME and odd_pad = true and pad > 1"},
    {"F07", "Takes no leading pad for no pad", plant<SkipsBorderTests>, {kConv}, {INT8},
     "padding = SAME and pad = 1"},
    {"F08", "Always pads one row on top", plant<CopiesBelowOneRow>, {kConv}, {INT8},
     "padding = SAME and pad > 1"},
    {"F09", "Indexes a grouped filter by the input's depth", plant<IndexesFilterByInputDepth>,
     {kConv}, {INT8}, "groups > 1"},
    guarded({"F10", "A 1x1 path drops the weights' low address bits", plant<LoadsWeightsAligned>,
             {kConv}, {INT8}, "filter_size = 1 and channels % 8 = 0"}),
    {"F11", "Pads with 0, not the zero point", plant<PadsWithCodeZero>, {kConv}, {UINT8, INT8},
     "padding = SAME and pad > 0 and input_zero_point != 0"},
    large({"F12", "Sums in 32 bits when there is no bias", plant<NarrowsSumWithoutBias>,
           {kConv, kDense}, {INT16}, "bias != present"}),
    {"F13", "Flushes rows by whole strides only", plant<FlushesWholeStrides>, {kTransposed}, {INT8},
     "padding = SAME and stride_h > 1 and pad_h > 1 and channels <= 16"},
    {"F14", "Writes every batch to the first row", plant<KeepsOutputPointer>, {kDense}, {INT8}},
    {"F15", "Uses one multiplier for all channels", plant<UsesFirstScale>, {kDense}, {INT8},
     "per_channel = true"},
    {"F16", "Drops the weights' zero point", plant<DropsFilterZeroPoint>, {kDense}, {INT8},
     "filter_zero_point != 0"},
    {"F17", "Reads its sizes from output axes 0 and 1", plant<ReadsSizesFromFirstAxes>, {kDense},
     {INT8}, "per_channel = true and keeps_rank = true and rank > 0"},
    held_to("double", {"F34", "Combines the scales in float32",
            plant<MultipliesScalesInFloat>, {kConv}, {INT8}}),
    held_to("double", {"F37", "Leaves out the nudge for negative ties",
            plant<LeavesOutNudge>, {kConv}, {INT8}}),
    held_to("double", {"F38", "Rounds once where twice is declared",
            plant<RoundsOnce>, {kDense}, {INT8}}),
    held_to("multiplier16:carry", {"F39", "Caps a 16-bit mantissa that rounds up to 1",
            plant<CapsShortMantissa>, {kDense}, {INT16}}),
    {"F40", "Rounds with an unsigned constant", plant<RoundsUnsigned>, {kDense}, {INT16},
     "narrow_bias = true"},
    guarded(large({"F41", "Sizes scratch by another test than it runs by",
                   plant<SizesScratchByAnotherTest>, {kDepthwise}, {INT8},
                   "padding = SAME and taps = 9 and output_channels % 16 = 0"})),
    guarded({"F42", "Scratch allows for one alignment gap of two", plant<AllowsForOneGap>,
             {kDepthwise}, {INT8}, "depth_multiplier % 4 = 0"}),
    {"F44", "One path reads a bias that is not there", plant<FourfoldPathNeedsBias>, {kDepthwise},
     {INT8}, "bias != present and depth_multiplier % 4 = 0"},
    {"F50", "Loads packed biases unaligned", plant<MisalignsPackedBias>, {kConv, kDense}, {INT8},
     "output_channels > 1"},
    lacking({"a stride is below", "a dilation is below"},
            {"F51", "Does not check strides and dilations", plant<Weighted>, {kConv, kDepthwise}, {INT8}}),
    lacking({"an empty tensor"},
            {"F52", "Divides by an unchecked channel count", plant<Weighted>, {kDepthwise}, {INT8}}),
    lacking({"an operand is missing"},
            {"F54", "Trusts the list of inputs", plant<Weighted>, {kDense}, {INT8}}),
    lacking({"without a scale"},
            {"F55", "Reads quantization that is not there", plant<Weighted>, {kConv}, {INT8}}),
    {"F63", "A 1xN path refuses short rows", plant<GivesUpOnShortRows>, {kConv}, {INT8},
     "padding = SAME and input_h = 1 and filter_h = 1 and filter_w > 2", kFailOnRefusal},
    lacking({"is outside 0..0", "quantized along axis"},
            {"S03", "Does not check the weights' quantization", plant<Weighted>, {kDepthwise}, {INT8}}),
    lacking({"not of rank 4", "the filter is not", "is declared as"},
            {"S04", "Does not check ranks and sizes", plant<Weighted>, {kDepthwise}, {INT8}}),
    {"S06", "Takes three inputs to mean a bias", plant<CountsInputsForBias>, {kDepthwise}, {INT8},
     "bias = absent"},
    lacking({"larger than the input"},
            {"S20", "Lets a VALID size go negative", plant<Weighted>, {kConv}, {INT8}}),
    lacking({"the dilated filter spans"},
            {"S21", "A dilated span overflows int32", plant<SpansInInt32>, {kConv}, {INT8}}),
    lacking({"neither SAME nor VALID"},
            {"S22", "Does not check the padding mode", plant<Weighted>, {kConv}, {INT8}}),
    {"X01", "Truncates the Q31 product", plant<TruncatesProduct>, {kConv}, {INT8}},
    {"X02", "Keeps 12 bits of the multiplier", plant<KeepsTwelveBits>, {kDepthwise}, {INT8}},
    large({"X03", "Blocks of 128 channels share multipliers", plant<BlocksShareScales>,
           {kDepthwise}, {INT8}, "per_channel = true and output_channels > 128"}),
    large({"X04", "A wide 1x1 path ignores the stride", plant<WidePointwiseIgnoresStride>, {kConv},
           {INT8}, "filter_size = 1 and stride > 1 and channels % 16 = 0 and output_channels > 15"}),
    {"X05", "A mantissa that rounds up to 1 wraps", plant<MantissaWrapsAtOne>, {kDense}, {INT8}},
    large({"X06", "Inner 8x8 tiles start without the stride", plant<InnerTilesIgnoreStride>,
           {kDepthwise}, {INT8}, "taps = 9 and stride > 1 and output_h > 8 and output_w > 8"}),
    {"X07", "Rows left over from fours get no bias", plant<LeftoverRowsLackBias>, {kDense}, {INT8},
     "bias = present"},
    {"X08", "Drops the multiplier's left shift", plant<DropsLeftShift>, {kConv}, {INT8},
     "multiplier >= 1"},
    {"X09", "Narrows a 64-bit bias", plant<NarrowsBias>, {kDense}, {INT16},
     "bias = present and narrow_bias = false"},
    {"X10", "Truncates the activation's upper limit", plant<TruncatesUpperLimit>, {kDepthwise},
     {INT8}, "activation != NONE and activation != RELU"},
    large({"X11", "An eightfold path rereads the first channels", plant<MultiplierPathRereadsInput>,
           {kDepthwise}, {INT8}, "depth_multiplier = 8 and channels % 4 = 0 and channels > 4"}),
  }};
  // clang-format on
}

}  // namespace litecheck::harness::power
