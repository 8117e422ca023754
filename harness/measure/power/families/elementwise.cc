#include "harness/measure/power/families/elementwise.h"

#include <bit>

#include "cases/spec/shape_spec.h"
#include "harness/measure/power/fault.h"

namespace litecheck::harness::power {
namespace {

using cases::extent_from_end;

// One operand.

struct CopiesPositives : Unary {
  int64_t convert(int64_t code) const override {
    return code >= input_zero_point ? code : Unary::convert(code);
  }
};

struct ClampsInputCodes : Unary {
  int64_t convert(int64_t code) const override {
    const int32_t six = kernels::quantize(
        6, tensor(0).scale(), static_cast<int32_t>(input_zero_point), code_range(output.type));
    return std::clamp<int64_t>(code, input_zero_point, six);
  }
};

struct DividesScalesInFloat : Unary {
  double multiplier(double input, double result) const override {
    return static_cast<float>(input) / static_cast<float>(result);
  }
};

struct CastsWithoutRounding : Unary {
  int64_t quantize(double steps) const override {
    const auto origin = static_cast<double>(output_zero_point);
    return Unary::quantize(std::trunc(steps + origin) - origin);
  }
};

struct LoadsVectorsAligned : Unary {
  int64_t load(int64_t index) const override {
    const bool is_in_vector = index < count() / 16 * 16;
    return inputs[0][index - static_cast<int64_t>(is_in_vector ? inputs[0].address % 16 : 0)];
  }
};

struct CountsInUint16 : Unary {
  int64_t count() const override { return static_cast<uint16_t>(Unary::count()); }
};

// Two operands.

struct OmitsOutputZeroPoint : Binary {
  void prepare() override {
    Binary::prepare();
    output_zero_point = 0;
  }
};

struct TakesLeftExtents : Binary {
  Shape output_shape() const override {
    Shape shape = Binary::output_shape();
    std::ranges::copy_backward(tensor(0).shape, shape.end());
    return shape;
  }
};

struct TakesVectorsForScalars : Binary {
  Shape operand_shape(size_t input) const override {
    return tensor(input).rank() == 1 ? Shape{} : tensor(input).shape;
  }
};

struct Keeps32BitsOf33 : Binary {
  int64_t rescale(int64_t value, Scale by) const override {
    if (by.fixed.shift > 30) return Binary::rescale(value, by);
    const auto doubled = static_cast<int32_t>(value * by.fixed.mantissa >> (30 - by.fixed.shift));
    return (int64_t{doubled} + 1) >> 1;
  }
};

// Neighbouring axes merge when the same operand is stretched along both.
struct MergesIntoFiveAxes : Binary {
  void prepare() override {
    Binary::prepare();
    const Shape& shape = node->output().shape;
    std::array<int64_t, 5> merged{1, 1, 1, 1, 1};
    int64_t used = 0;
    std::optional<std::pair<bool, bool>> previous;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (extent_from_end(shape, axis) == 1) continue;
      const std::pair stretches(extent_from_end(tensor(0).shape, axis) == 1,
                                extent_from_end(tensor(1).shape, axis) == 1);
      used += std::exchange(previous, stretches) != stretches;
      at(merged, used - 1) *= extent_from_end(shape, axis);
    }
  }
};

// Its parameters lie in the arena.
struct PreparesInt8Only : Binary {
  int64_t scratch_bytes() const override { return sizeof(kernels::Multiplier); }
  void eval() override {
    if (output.type != DataType::INT8) {
      const auto left_there = scratch.get<kernels::Multiplier>();
      scale.fixed = {left_there.mantissa, left_there.shift % 32};
    }
    Binary::eval();
  }
};

struct IgnoresZeroCheck : Binary {
  void check_divisor(int64_t /*steps*/) const override {}
};

struct LooksForCodeZero : Binary {
  void check_divisor(int64_t steps) const override {
    Binary::check_divisor(steps + zero_points[1]);
  }
};

struct ChecksInt32ZeroPoint : Binary {
  void check_divisor(int64_t steps) const override {
    refuse_if(steps == tensor(1).zero_point(), "a divisor is zero");
  }
};

struct DividesInInt32 : Binary {
  int64_t quotient(int64_t left, int64_t right) const override {
    return as_int32(Binary::quotient(left, right));
  }
};

// The processor takes the count of a shift modulo 32.
struct ShiftsQuotientUnbounded : Binary {
  int64_t quotient(int64_t left, int64_t right) const override {
    const auto dividend = static_cast<int32_t>(right < 0 ? -left : left);
    const kernels::Multiplier inverse = kernels::reciprocal(static_cast<int32_t>(std::abs(right)));
    const int32_t room = std::countl_zero(static_cast<uint32_t>(std::abs(dividend))) - 1;
    const int32_t shift = room - scale.fixed.shift - inverse.shift;
    if (shift < 0) return Binary::quotient(left, right);
    const int32_t fraction = kernels::multiply_q31(dividend << room, inverse.mantissa);
    return kernels::rounding_shift_right(kernels::multiply_q31(fraction, scale.fixed.mantissa),
                                         shift % 32);
  }
};

struct AssertsOffsetFitsInt8 : Binary {
  void prepare() override {
    Binary::prepare();
    for (const int64_t zero_point : zero_points) trap_if(-zero_point > 127, "assertion failed");
  }
};

struct AssertsMultiplierBelowOne : Binary {
  void prepare() override {
    Binary::prepare();
    trap_if(scale.real >= 1, "assertion failed");
  }
};

struct NarrowsBeforeClamp : Binary {
  int64_t encode(int64_t steps) const override {
    return Binary::encode(static_cast<int16_t>(steps));
  }
};

struct ShortcutAddsCodes : Binary {
  int64_t combine(int64_t left, int64_t right) const override {
    const Quantization& shared = node->output().quantization;
    if (tensor(0).quantization != shared || tensor(1).quantization != shared)
      return Binary::combine(left, right);
    return (left + zero_points[0]) + (right + zero_points[1]) - output_zero_point;
  }
};

// Its path for a scalar wants that on the right.
struct SwapsScalarUnnegated : Binary {
  int64_t combine(int64_t left, int64_t right) const override {
    const int64_t difference = Binary::combine(left, right);
    return inputs[0].size() == 1 && inputs[1].size() >= 16 ? -difference : difference;
  }
};

// Softmax.

struct WritesRowZero : Softmax {
  int64_t row_start(int64_t /*start*/) const override { return 0; }
};

// The sum is brought into [1, 2), and the last shift takes its exponent out again.
struct ShiftsPast31 : Softmax {
  int64_t share(double part, double sum) const override {
    const int shift = std::ilogb(sum) + 31 - 8;
    trap_if(shift > 31, "a shift by 32 or more");
    const int64_t q31 = std::llround(std::ldexp(part / sum, std::ilogb(sum) + 31));
    return kernels::rounding_shift_right(kernels::saturate_to_int32(q31), shift);
  }
};

struct MaximumSkipsTail : Softmax {
  double largest(std::span<const double> row) const override {
    return Softmax::largest(row.size() < 8 ? row : row.first(row.size() / 8 * 8));
  }
};

}  // namespace

Family elementwise_family() {
  using enum OpCode;
  using enum Setting;
  // clang-format off
  return {{
    {"unary", "", plant<Unary>, {RELU, RELU6, RELU_N1_TO_1, LEAKY_RELU, QUANTIZE}, {UINT8, INT8, INT16}},
    {"quantize", "", plant<Unary>, {QUANTIZE}, {FLOAT32, INT32}},
    {"binary", "", plant<Binary>, {ADD, SUB, MUL, DIV, MINIMUM, MAXIMUM}, {UINT8, INT8, INT16}},
    {"divide", "", plant<Binary>, {DIV}, {INT32}},
    {"softmax", "", plant<Softmax>, {SOFTMAX}, {FLOAT32, UINT8, INT8}},
  }, {
    {"F21", "Copies positive values unconverted", plant<CopiesPositives>, {LEAKY_RELU}, {INT8}},
    {"F22", "Never adds the output's zero point", plant<OmitsOutputZeroPoint>, {MUL}, {INT8},
     "output_zero_point != 0"},
    guarded({"F23", "Vector loads take alignment for granted", plant<LoadsVectorsAligned>, {RELU6},
             {INT8}, "elements > 15"}),
    {"F24", "The output keeps an extent of 1", plant<TakesLeftExtents>, {ADD}, {INT8},
     "left_broadcast = true"},
    {"F25", "Takes a vector for a scalar", plant<TakesVectorsForScalars>, {MINIMUM, MAXIMUM}, {INT8},
     "last_extent > 1"},
    {"F26", "Writes every row to the first", plant<WritesRowZero>, {SOFTMAX}, {INT8},
     "rank > 1 and elements > 1"},
    {"F35", "Casts without rounding", plant<CastsWithoutRounding>, {QUANTIZE}, {FLOAT32}},
    {"F36", "Keeps 32 bits of a 33-bit product", plant<Keeps32BitsOf33>, {MUL}, {INT16},
     "largest_result >= 1073741824"},
    {"F46", "Merges broadcast axes into an array of five", plant<MergesIntoFiveAxes>,
     {ADD, SUB, MUL}, {INT8}, "rank > 5 and broadcast = true"},
    guarded({"F47", "Prepares its multiplier for int8 only", plant<PreparesInt8Only>, {MUL}, {INT16}}),
    large({"F49", "A large sum makes a shift pass 31", plant<ShiftsPast31>, {SOFTMAX}, {UINT8, INT8},
           "last_extent > 511"}),
    {"F53", "Ignores its check for a zero divisor", plant<IgnoresZeroCheck>, {DIV}, {INT8, INT32}, "",
     kAllTiers},
    {"F60", "Asserts that an offset fits int8", plant<AssertsOffsetFitsInt8>, {SUB, DIV}, {INT8}},
    {"F61", "Asserts that the multiplier is below 1", plant<AssertsMultiplierBelowOne>, {ADD}, {INT8},
     "multiplier >= 524288", kAllTiers},
    {"F62", "Looks for the code 0, not the zero point", plant<LooksForCodeZero>, {DIV}, {INT8},
     "right_zero_point != 0", kFailOnRefusal},
    {"S07", "Never reads the output's quantization", plant<ClampsInputCodes>, {RELU6}, {INT8},
     "rescales = true"},
    held_to("double", {"S08", "Divides the scales in float32",
            plant<DividesScalesInFloat>, {RELU}, {INT8}}),
    lacking({"a scale is not", "is declared as"},
            {"S09", "Does not check scales and shapes", plant<Unary>, {RELU, RELU6}, {INT8}}),
    lacking({"a scale is not"}, {"S15", "Divides by unchecked scales", plant<Binary>, {DIV}, {INT8}}),
    {"S16", "Divides INT32_MIN by -1", plant<DividesInInt32>, {DIV}, {INT32}, "", kAllTiers},
    lacking({"with a scale"},
            {"S17", "Checks a zero point that it does not apply", plant<ChecksInt32ZeroPoint>, {DIV}, {INT32}}),
    {"S18", "Shifts a small quotient by 32 or more", plant<ShiftsQuotientUnbounded>, {DIV}, {INT8},
     "smallest_result < 0.5"},
    lacking({"the wrong type"}, {"S19", "Does not check types", plant<Binary>, {DIV}, {INT8}}),
    large({"X16", "Counts elements in 16 bits", plant<CountsInUint16>, {RELU}, {INT8},
           "elements > 65535"}),
    {"X17", "A shortcut for equal quantization adds codes", plant<ShortcutAddsCodes>, {ADD}, {INT8},
     "multiplier = 1 and output_zero_point != 0"},
    {"X18", "A vector path swaps a scalar minuend", plant<SwapsScalarUnnegated>, {SUB}, {INT8},
     "left_broadcast = true and elements > 15"},
    {"X19", "Narrows to 16 bits before the clamp", plant<NarrowsBeforeClamp>, {ADD}, {INT8},
     "largest_result >= 32767"},
    {"X20", "The row's maximum skips the vector tail", plant<MaximumSkipsTail>, {SOFTMAX}, {FLOAT32},
     "last_extent > 8 and last_extent % 8 != 0"},
  }};
  // clang-format on
}

}  // namespace litecheck::harness::power
