#include <bit>
#include <cmath>
#include <complex>
#include <numbers>

#include "oracle/bounds.h"
#include "oracle/validity.h"
#include "oracle/values.h"

// RFFT2D, COMPLEX_ABS, REAL and IMAG. A complex result is two values, each with its own interval.
namespace litecheck::oracle::spectrum_ops {
namespace {

using enum DataType;
using Complex = std::complex<double>;

// The input's last two axes are cut off or padded with zeros to the lengths of the transform.
struct Transform {
  explicit Transform(const Node& node)
      : height(static_cast<size_t>(node.input(1).data.as<int32_t>()[0])),
        width(static_cast<size_t>(node.input(1).data.as<int32_t>()[1])),
        input_height(static_cast<size_t>(node.input(0).shape.end()[-2])),
        input_width(static_cast<size_t>(node.input(0).shape.back())) {}

  [[nodiscard]] size_t rows_read() const { return std::min(height, input_height); }
  [[nodiscard]] size_t columns_read() const { return std::min(width, input_width); }
  // The others are the conjugates of these.
  [[nodiscard]] size_t bins() const { return width / 2 + 1; }

  size_t height;
  size_t width;
  size_t input_height;
  size_t input_width;
};

Result<Inferred> check_rfft2d(const Node& node) {
  const Tensor& input = node.input(0);
  LITECHECK_TRY(require_activation(node.output(), {COMPLEX64}));
  LITECHECK_REQUIRE(input.rank() >= 2, "the input has fewer than two axes");
  const Result<Indices> lengths = require_indices(node.input(1));
  LITECHECK_TRY(lengths);
  LITECHECK_REQUIRE(node.input(1).shape == Shape{2}, "there are not two lengths");
  for (const int64_t length : *lengths) {
    LITECHECK_REQUIRE(length >= 0, "a length is negative");
    // TensorFlow takes any length, and LiteRT only these.
    LITECHECK_REQUIRE(std::has_single_bit(static_cast<uint64_t>(length)),
                      "{}a length that is not a power of two", kNotJudged);
  }
  LITECHECK_TRY(require_elements(input));
  const Transform transform(node);
  Shape shape = input.shape;
  shape.end()[-2] = static_cast<int32_t>(transform.height);
  shape.back() = static_cast<int32_t>(transform.bins());
  return Inferred{{shape}, static_cast<double>(transform.rows_read() + transform.columns_read())};
}

// exp(-2 pi i k / length) for each k.
std::vector<Complex> roots_of_unity(size_t length) {
  std::vector<Complex> roots(length);
  for (size_t k = 0; k < length; ++k) {
    roots[k] = std::polar(
        1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(length));
  }
  return roots;
}

// In an FFT of n points each input reaches each result along one path, through log2(n) butterflies.
// In one of those it is multiplied by a stored root that is off by up to 2 ulps, the complex
// product loses 2 sqrt(2) ulps, and the sum one: under 6 in all, and a higher radix takes fewer.
// Roots have a magnitude of 1, so a result is off by that share of the sum of the inputs'
// magnitudes.
//
// A real FFT packs two real sequences into one complex one, and parts them afterwards. That is one
// more stage, which also covers the input's conversion, and can raise an error by sqrt(2) along
// each axis. Fewer than 16 operations for each point lead to one result, and each may flush a
// denormal.
std::vector<double> fft_errors(const Precision& precision, const Node& node) {
  const Transform transform(node);
  const std::span<const float> input = node.input(0).data.as<float>();
  const auto points = static_cast<double>(transform.height * transform.width);
  const double share = 2 * std::expm1(6 * precision.ulp * (std::log2(points) + 1));
  std::vector<double> errors;
  for (size_t start = 0; start < input.size();
       start += transform.input_height * transform.input_width) {
    double sum = 0;
    for (size_t y = 0; y < transform.rows_read(); ++y) {
      for (const float value :
           input.subspan(start + y * transform.input_width, transform.columns_read()))
        sum += std::abs(value);
    }
    // Parting adds two packed values before it halves them.
    const bool may_overflow = !(4 * sum < precision.largest);
    errors.insert(errors.end(), 2 * transform.height * transform.bins(),
                  may_overflow ? kInfinity : share * sum + 16 * points * precision.flush);
  }
  return errors;
}

// By the definition: the sums along each row, and then those down each column.
RealOutputs evaluate_rfft2d(const Node& node) {
  const Transform transform(node);
  const size_t bins = transform.bins();
  const std::vector<Complex> across = roots_of_unity(transform.width);
  const std::vector<Complex> down = roots_of_unity(transform.height);
  const std::span<const float> input = node.input(0).data.as<float>();
  std::vector<double> values;
  values.reserve(2 * node.output().count());
  for (size_t start = 0; start < input.size();
       start += transform.input_height * transform.input_width) {
    std::vector<Complex> rows(transform.rows_read() * bins);
    for (size_t i = 0; i < rows.size(); ++i) {
      const float* const row = &input[start + i / bins * transform.input_width];
      const size_t bin = i % bins;
      for (size_t x = 0; x < transform.columns_read(); ++x)
        rows[i] += across[(x * bin) & (transform.width - 1)] * double{row[x]};
    }
    for (size_t i = 0; i < transform.height * bins; ++i) {
      Complex sum;
      for (size_t y = 0; y < transform.rows_read(); ++y)
        sum += down[(y * (i / bins)) & (transform.height - 1)] * rows[y * bins + i % bins];
      values.insert(values.end(), {sum.real(), sum.imag()});
    }
  }
  return only({std::move(values), fft_errors(kFloat32, node)});
}

Allowance allow_rfft2d(const Node& node, size_t /*output*/) {
  Allowance allowance;
  allowance.standing.edge_if(Transform(node).width == 1, "a transform of width 1");
  return allowance;
}

Result<Inferred> check_part(const Node& node) {
  LITECHECK_TRY(require_activation(node.output(), {FLOAT32}));
  return Inferred{{node.input(0).shape}};
}

std::vector<double> moduli(const Node& node) {
  const std::span<const float> parts = node.input(0).data.as<float>();
  std::vector<double> values(parts.size() / 2);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = std::hypot(double{parts[2 * i]}, double{parts[2 * i + 1]});
  return values;
}

// The longest way that is safe from overflow is m * sqrt(1 + r^2), for the larger part m and the
// ratio r <= 1. r^2 is off by 3 ulps and is at most half of the sum, which rounds too: 2.5 ulps.
// The root halves that and adds one, and the product another: 3.25. Both parts and the result may
// be flushed. Squares that overflow or vanish where the result does not are a fault.
constexpr double kModulusUlps = 3.251;
constexpr double kModulusFlushes = 3;

Allowance allow_complex_abs(const Node& /*node*/, size_t /*output*/) {
  return {{kModulusFlushes * kFloatFlush}, kModulusUlps * kFloatUlp};
}

std::vector<double> complex_abs_half_errors(const Node& node) {
  std::vector<double> errors = moduli(node);
  for (double& size : errors) {
    size = (kModulusUlps + kFloat16.conversions) * kFloat16.ulp * size +
           kModulusFlushes * kFloat16.flush;
  }
  return errors;
}

RealOutputs evaluate_part(const Node& node) {
  const std::span<const float> parts = node.input(0).data.as<float>();
  const size_t first = node.code() == OpCode::IMAG ? 1 : 0;
  return only(
      {.values = {}, .stored = Buffer::make<float>(parts.size() / 2, [&](std::span<float> values) {
                       for (size_t i = 0; i < values.size(); ++i) values[i] = parts[2 * i + first];
                     })});
}

Allowance allow_nothing(const Node& /*node*/, size_t /*output*/) { return {}; }

}  // namespace

std::vector<Rule> rows() {
  return {
      {.code = OpCode::RFFT2D,
       .operands = kDataAndIndices,
       .types = kFloatOnly,
       .check = check_rfft2d,
       .evaluate = evaluate_rfft2d,
       .allow = allow_rfft2d,
       .half_errors = [](const Node& node) { return fft_errors(kFloat16, node); }},
      {.code = OpCode::COMPLEX_ABS,
       .operands = kOneInput,
       .types = {COMPLEX64},
       .check = check_part,
       .evaluate = [](const Node& node) { return only({moduli(node)}); },
       .allow = allow_complex_abs,
       .traits = kTakesAnyFloat,
       .half_errors = complex_abs_half_errors},
      {OpCode::REAL,
       kOneInput,
       {COMPLEX64},
       check_part,
       evaluate_part,
       allow_nothing,
       kTakesAnyFloat},
      {OpCode::IMAG,
       kOneInput,
       {COMPLEX64},
       check_part,
       evaluate_part,
       allow_nothing,
       kTakesAnyFloat},
  };
}

}  // namespace litecheck::oracle::spectrum_ops
