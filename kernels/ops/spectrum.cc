#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "kernels/kernel.h"
#include "kernels/operands.h"

// RFFT2D, and COMPLEX_ABS, REAL and IMAG, which take its results apart.
namespace litecheck::kernels::spectrum_ops {
namespace {

// An element of complex64.
struct Complex {
  float real;
  float imaginary;
};

// A radix-2 transform, whose length is a power of two.
class Fft {
 public:
  explicit Fft(size_t length) : roots_(length / 2), points_(length) {
    for (size_t k = 0; k < roots_.size(); ++k) {
      const double half_turns = static_cast<double>(k) / static_cast<double>(roots_.size());
      // The sine is exactly 0 at a quarter turn, where the cosine of a rounded angle is not.
      roots_[k] = {static_cast<float>(std::sin(std::numbers::pi * (0.5 - half_turns))),
                   static_cast<float>(-std::sin(std::numbers::pi * half_turns))};
    }
  }

  // Of `point(i)` for the first `count` indices, and then zeros. The result lasts until the next.
  template <typename Point>
  std::span<const Complex> transform(size_t count, Point point) {
    const size_t length = points_.size();
    for (size_t i = 0, reversed = 0; i < length; ++i) {
      points_[reversed] = i < count ? point(i) : Complex{};
      // Adds 1 at the top bit, and carries downwards.
      size_t bit = length / 2;
      for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
      reversed |= bit;
    }
    for (size_t half = 1; half < length; half *= 2) combine(half);
    return points_;
  }

 private:
  // Makes each two neighbouring transforms of `half` points one.
  void combine(size_t half) {
    const size_t root_step = roots_.size() / half;
    for (size_t start = 0; start < points_.size(); start += 2 * half) {
      for (size_t k = 0; k < half; ++k) {
        Complex& even = points_[start + k];
        Complex& odd = points_[start + k + half];
        const Complex root = roots_[k * root_step];
        const Complex turned{odd.real * root.real - odd.imaginary * root.imaginary,
                             odd.real * root.imaginary + odd.imaginary * root.real};
        odd = {even.real - turned.real, even.imaginary - turned.imaginary};
        even = {even.real + turned.real, even.imaginary + turned.imaginary};
      }
    }
  }

  std::vector<Complex> roots_;
  std::vector<Complex> points_;
};

struct Rfft2d {
  size_t slices;
  size_t input_height;
  size_t input_width;
  size_t output_height;
  size_t output_width;
  Fft across;
  Fft down;

  EvalStatus operator()(const Operands& operands) {
    const size_t rows = std::min(input_height, output_height);
    for (size_t slice = 0; slice < slices; ++slice) {
      const float* input = operands.input<float>(0) + slice * input_height * input_width;
      Complex* output = operands.output<Complex>() + slice * output_height * output_width;
      for (size_t y = 0; y < rows; ++y) {
        const std::span<const Complex> row = across.transform(
            input_width, [&](size_t x) { return Complex{input[y * input_width + x], 0}; });
        std::copy_n(row.begin(), output_width, output + y * output_width);
      }
      for (size_t x = 0; x < output_width; ++x) {
        const std::span<const Complex> column =
            down.transform(rows, [&](size_t y) { return output[y * output_width + x]; });
        for (size_t y = 0; y < output_height; ++y) output[y * output_width + x] = column[y];
      }
    }
    return {};
  }
};

Result<Eval> prepare_rfft2d(const Node& node, Rounding /*rounding*/) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(check_activation_of(node.output(), DataType::COMPLEX64));
  LITECHECK_REQUIRE(input.rank() >= 2 && input.count() > 0,
                    "the input must have two axes or more, and elements");
  const Result<std::vector<int64_t>> lengths = read_indices(node.input(1));
  LITECHECK_TRY(lengths);
  LITECHECK_REQUIRE(node.input(1).shape == Shape{2}, "there must be two lengths");
  for (const int64_t length : *lengths) {
    LITECHECK_REQUIRE(length > 0 && std::has_single_bit(static_cast<uint64_t>(length)),
                      "the length {} is not a power of two", length);
  }
  const auto height = static_cast<size_t>(lengths->front());
  const auto width = static_cast<size_t>(lengths->back());
  const size_t rank = input.shape.size();
  Shape shape = input.shape;
  shape[rank - 2] = static_cast<int32_t>(height);
  shape[rank - 1] = static_cast<int32_t>(width / 2 + 1);
  // The output's size is within the limits, and so this bounds the scratch too.
  LITECHECK_TRY(check_shape(node.output(), shape));
  const auto input_height = static_cast<size_t>(input.shape[rank - 2]);
  const auto input_width = static_cast<size_t>(input.shape[rank - 1]);
  return Rfft2d{.slices = input.count() / (input_height * input_width),
                .input_height = input_height,
                .input_width = input_width,
                .output_height = height,
                .output_width = width / 2 + 1,
                .across = Fft(width),
                .down = Fft(height)};
}

float modulus(Complex value) { return std::hypot(value.real, value.imaginary); }
float real_part(Complex value) { return value.real; }
float imaginary_part(Complex value) { return value.imaginary; }

template <float (*kPart)(Complex)>
Result<Eval> prepare_part(const Node& node, Rounding /*rounding*/) {
  LITECHECK_TRY(check_activation_of(node.output(), DataType::FLOAT32));
  LITECHECK_TRY(check_shape(node.output(), node.input(0).shape));
  return [count = node.output().count()](const Operands& operands) {
    const auto* input = operands.input<Complex>(0);
    std::transform(input, input + count, operands.output<float>(), kPart);
    return EvalStatus{};
  };
}

}  // namespace

std::vector<Kernel> rows() {
  return {
      {OpCode::RFFT2D, kDataAndIndices, kFloatOnly, prepare_rfft2d},
      {OpCode::COMPLEX_ABS, kOneInput, {DataType::COMPLEX64}, prepare_part<modulus>},
      {OpCode::REAL, kOneInput, {DataType::COMPLEX64}, prepare_part<real_part>},
      {OpCode::IMAG, kOneInput, {DataType::COMPLEX64}, prepare_part<imaginary_part>},
  };
}

}  // namespace litecheck::kernels::spectrum_ops
