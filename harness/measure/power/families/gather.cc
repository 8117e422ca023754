#include <cmath>

#include "harness/measure/power/fault.h"
#include "oracle/coordinates.h"

// The ops that find their elements by coordinates: reductions, PAD and SPACE_TO_BATCH_ND.
namespace litecheck::harness::power {
namespace {

using oracle::Coordinates;

// Quantized MEAN and SUM.
class Reduce : public Kernel {
 public:
  void prepare() override {
    const Tensor& input = tensor(0);
    is_reduced_.assign(input.shape.size(), 0);
    for (const int64_t axis : axes()) at(is_reduced_, axis < 0 ? axis + input.rank() : axis) = 1;
    for (size_t axis = 0; axis < input.shape.size(); ++axis)
      (is_reduced_[axis] != 0 ? terms : results) *= input.shape[axis];
    refuse_if(terms == 0 && (is(OpCode::MEAN) || results != element_count(output_shape())),
              "the input is empty");
    input_zero_point = zero_point_of(input);
    ratio = scale_of(input) / scale_of(node->output());
    scale_ = make_scale(is(OpCode::MEAN) ? ratio / static_cast<double>(terms) : ratio);
    prepare_output(Activation::NONE);
  }

  void eval() override {
    const Shape& shape = tensor(0).shape;
    std::vector<int64_t> sums(static_cast<size_t>(results));
    int64_t next = 0;
    oracle::for_each_position(shape, [&](const Coordinates& position) {
      int64_t index = 0;
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (is_reduced_[axis] == 0) index = index * shape[axis] + position[axis];
      }
      at(sums, index) += inputs[0][next++];
    });
    for (int64_t i = 0; i < results; ++i) output.set(i, finish(at(sums, i)));
  }

 protected:
  [[nodiscard]] virtual std::vector<int64_t> axes() const { return to_integers(tensor(1)); }
  // From a sum of codes to a code.
  [[nodiscard]] virtual int64_t finish(int64_t sum) const {
    return encode(rescale(sum - terms * input_zero_point, scale_));
  }

  int64_t terms = 1;
  int64_t results = 1;
  int64_t input_zero_point = 0;
  double ratio = 1;

 private:
  std::vector<uint8_t> is_reduced_;
  Scale scale_{};
};

struct ShortcutTruncatesMean : Reduce {
  int64_t finish(int64_t sum) const override {
    return tensor(0).quantization == node->output().quantization ? sum / terms
                                                                 : Reduce::finish(sum);
  }
};

struct AlwaysReducesImage : Reduce {
  std::vector<int64_t> axes() const override {
    return tensor(0).rank() == 4 ? std::vector<int64_t>{1, 2} : Reduce::axes();
  }
};

struct RoundsTermsApart : Reduce {
  int64_t finish(int64_t sum) const override {
    if (tensor(0).rank() != 4 || axes() != std::vector<int64_t>{1, 2}) return Reduce::finish(sum);
    const double mean = static_cast<double>(sum) / static_cast<double>(terms);
    return encode(std::llround(mean * ratio) -
                  std::llround(static_cast<double>(input_zero_point) * ratio));
  }
};

struct CastsUnsaturated : Reduce {
  int64_t encode(int64_t steps) const override { return steps + output_zero_point; }
};

struct ReturnsEarlyIfEmpty : Reduce {
  void eval() override {
    if (inputs[0].size() > 0) Reduce::eval();
  }
};

struct CopiesIntoFourAxes : Reduce {
  std::vector<int64_t> axes() const override {
    std::array<int64_t, 4> copy{};
    int64_t count = 0;
    for (const int64_t axis : Reduce::axes()) at(copy, count++) = axis;
    return {copy.begin(), copy.begin() + count};
  }
};

// Each output element is one of the input's, or the fill.
class Pad : public Kernel {
 public:
  void prepare() override {
    if (is(OpCode::PAD)) {
      shape = input_shape();
      pads_ = read_pads();
    } else {
      shape = tensor(0).shape;
      blocks_ = to_integers(tensor(1));
      pads_ = to_integers(tensor(2));
    }
  }

  Shape output_shape() const override {
    if (!is(OpCode::PAD)) return Kernel::output_shape();
    Shape padded = shape;
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      at(padded, axis) =
          static_cast<int32_t>(at(shape, axis) + at(pads_, 2 * axis) + at(pads_, 2 * axis + 1));
    }
    return padded;
  }

  void eval() override {
    int64_t next = 0;
    oracle::for_each_position(output_shape(), [&](const Coordinates& position) {
      const int64_t index = oracle::index_of(shape, source(position));
      output.set(next++, index < 0 ? fill() : inputs[0][index]);
    });
  }

 protected:
  [[nodiscard]] virtual Shape input_shape() const { return tensor(0).shape; }
  [[nodiscard]] virtual std::vector<int64_t> read_pads() const { return to_integers(tensor(1)); }
  [[nodiscard]] virtual int64_t fill() const {
    return is(OpCode::PAD) && node->has_input(2) ? inputs[2][0] : zero_point_of(node->output());
  }

  Shape shape;

 private:
  [[nodiscard]] Coordinates source(Coordinates position) const {
    if (is(OpCode::PAD)) {
      for (size_t axis = 0; axis < shape.size(); ++axis) position[axis] -= pads_[2 * axis];
      return position;
    }
    int64_t within_block = position[0] / shape[0];
    position[0] %= shape[0];
    for (size_t axis = blocks_.size(); axis-- > 0; within_block /= blocks_[axis]) {
      position[axis + 1] =
          position[axis + 1] * blocks_[axis] + within_block % blocks_[axis] - pads_[2 * axis];
    }
    return position;
  }

  std::vector<int64_t> pads_;
  std::vector<int64_t> blocks_;
};

struct ReadsFourAxes : Pad {
  Shape input_shape() const override {
    Shape extents = Pad::input_shape();
    for (int64_t axis = 0; axis < 4; ++axis) at(extents, axis) = at(tensor(0).shape, axis);
    return extents;
  }
};

struct ReadsPadsAsInt32 : Pad {
  std::vector<int64_t> read_pads() const override {
    const auto words = tensor(1).data.as<int32_t>().first(tensor(1).count());
    return {words.begin(), words.end()};
  }
};

// The list has two entries for each axis, and the loop that checks them counts axes.
struct ChecksHalfOfPads : Pad {
  std::vector<int64_t> read_pads() const override {
    std::vector<int64_t> pads = Pad::read_pads();
    for (int64_t axis = 0; axis < tensor(0).rank(); ++axis)
      refuse_if(at(pads, axis) > INT32_MAX, "a padding passes int32");
    for (int64_t& pad : pads) {
      refuse_if(pad < 0, "a padding is negative");
      pad = static_cast<int32_t>(pad);
    }
    return pads;
  }
};

struct FillsFromArena : Pad {
  int64_t scratch_bytes() const override { return sizeof(int32_t); }
  int64_t fill() const override { return scratch.get<int32_t>(); }
};

}  // namespace

Family gather_family() {
  using enum OpCode;
  // clang-format off
  return {{
    {"reduce", "", plant<Reduce>, {MEAN, SUM}, {UINT8, INT8, INT16}},
    {"pad", "", plant<Pad>, {PAD, SPACE_TO_BATCH_ND}, {UINT8, INT8, INT16}},
  }, {
    {"F27", "A shortcut truncates the mean", plant<ShortcutTruncatesMean>, {MEAN}, {INT8, INT16},
     "rescales = false and terms > 1"},
    {"F28", "Reduces height and width whatever is asked", plant<AlwaysReducesImage>, {MEAN}, {INT8},
     "rank = 4 and spatial = false"},
    {"F29", "Rounds the zero point's term apart", plant<RoundsTermsApart>, {MEAN}, {UINT8},
     "spatial = true and input_zero_point != 0"},
    {"F30", "Casts the sum without saturation", plant<CastsUnsaturated>, {SUM}, {INT8}},
    guarded(lacking({"an empty tensor"},
            {"F31", "Leaves the sum of nothing unwritten", plant<ReturnsEarlyIfEmpty>, {SUM}, {INT8}})),
    {"F32", "Reads four axes whatever the rank", plant<ReadsFourAxes>, {PAD}, {INT8}, "rank < 4"},
    {"F33", "Reads int64 paddings as int32", plant<ReadsPadsAsInt32>, {PAD}, {INT8},
     "int64_pads = true and pad > 0"},
    {"F45", "Copies the axes into an array of four", plant<CopiesIntoFourAxes>, {MEAN}, {INT8},
     "axes > 3"},
    guarded({"F48", "Pads with a value that nothing set", plant<FillsFromArena>, {SPACE_TO_BATCH_ND},
             {INT8}, "margin > 0"}),
    lacking({"a padding is negative, or past int32"},
            {"F56", "Range-checks half of its int64 paddings", plant<ChecksHalfOfPads>, {PAD},
             {UINT8, INT8, INT16}}),
    lacking({"is outside a rank of"},
            {"F59", "Does not range-check an axis", plant<Reduce>, {MEAN, SUM}, {INT8}}),
  }};
  // clang-format on
}

}  // namespace litecheck::harness::power
