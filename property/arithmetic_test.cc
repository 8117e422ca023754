#include <cmath>

#include "kernels/activation_range.h"
#include "kernels/fixed_point.h"
#include "oracle/bounds.h"
#include "oracle/values.h"
#include "property/property.h"

namespace litecheck::property {
namespace {

using kernels::Multiplier;
using kernels::Rounding;

// In [2^low, 2^high), and often at a power of two or just below one.
double any_magnitude(int low, int high) {
  constexpr int64_t kOne = int64_t{1} << 52;
  const int64_t fraction = *rc::gen::oneOf(between<int64_t>(0, kOne - 1), rc::gen::just<int64_t>(0),
                                           between<int64_t>(kOne - (1 << 24), kOne - 1));
  return std::ldexp(static_cast<double>(kOne + fraction), *between(low, high - 1) - 52);
}

double value_of(Multiplier multiplier) {
  return std::ldexp(multiplier.mantissa, multiplier.shift - 31);
}

Tensor any_quantized_tensor() {
  const DataType type = *rc::gen::element(DataType::UINT8, DataType::INT8, DataType::INT16);
  const auto scale = static_cast<float>(any_magnitude(-40, 20));
  return {type,
          {},
          Quantization::per_tensor(scale, *between(code_range(type).min, code_range(type).max))};
}

TEST(MultiplierProperty, RoundTripsWithin31Bits) {
  for_all(3000, [] {
    const double real = any_magnitude(-32, 100);
    const Multiplier multiplier = kernels::quantize_multiplier(real).value();
    RC_ASSERT(multiplier.mantissa >= (1 << 30));
    RC_ASSERT(std::abs(value_of(multiplier) - real) <= real * 0x1p-31);
    RC_ASSERT(kernels::quantize_multiplier(value_of(multiplier)).value() == multiplier);
  });
}

TEST(MultiplierProperty, BelowOneNeverShiftsLeft) {
  for_all(1000, [] {
    const double real = any_magnitude(-3, 0);
    const Multiplier multiplier = kernels::quantize_multiplier_below_one(real).value();
    RC_ASSERT(multiplier.shift <= 0);
    RC_ASSERT(std::abs(value_of(multiplier) - real) <= 0x1p-31);
  });
}

TEST(MultiplierProperty, EachRoundingKeepsItsBound) {
  for_all(5000, [] {
    const double real = any_magnitude(-40, 8);
    const int32_t value = *between(INT32_MIN, INT32_MAX) >> *between(0, 30);
    const double exact = value * real;
    RC_PRE(std::abs(exact) < 0x1p29);
    const Multiplier multiplier = kernels::quantize_multiplier(real).value();
    const double once = 0.5 + std::abs(exact) * 0x1p-31 + 1e-9;
    RC_ASSERT(std::abs(kernels::rescale(value, multiplier, Rounding::kSingle) - exact) <= once);
    RC_ASSERT(std::abs(kernels::rescale(value, multiplier, Rounding::kDouble) - exact) <=
              once + oracle::double_rounding_error(real));
    RC_ASSERT(std::abs(kernels::rescale_wide(value, multiplier) - exact) <=
              once + std::abs(exact) * 0x1p-15);
  });
}

TEST(QuantizeProperty, UndoesDequantize) {
  for_all(2000, [] {
    const Tensor tensor = any_quantized_tensor();
    const CodeRange range = code_range(tensor.type);
    const auto zero_point = static_cast<int32_t>(tensor.zero_point());
    const int32_t code = *between(range.min, range.max);
    const float real = kernels::dequantize(code, tensor.scale(), zero_point);
    RC_ASSERT(kernels::quantize(real, tensor.scale(), zero_point, range) == code);
  });
}

TEST(QuantizeProperty, GivesTheNearestCodeOfAnyValue) {
  for_all(2000, [] {
    const Tensor tensor = any_quantized_tensor();
    const CodeRange range = code_range(tensor.type);
    const auto zero_point = static_cast<int32_t>(tensor.zero_point());
    const auto real =
        static_cast<float>(any_magnitude(-4, 40) * tensor.scale() * *rc::gen::element(1, -1));
    const double exact =
        std::clamp<double>(double{real} / tensor.scale() + zero_point, range.min, range.max);
    RC_ASSERT(std::abs(kernels::quantize(real, tensor.scale(), zero_point, range) - exact) <=
              0.5 + 0x1p-8);
  });
}

TEST(ActivationProperty, TheRangeHoldsZeroAndEndsAtTheNearestCodes) {
  for_all(2000, [] {
    const Tensor output = any_quantized_tensor();
    const auto activation = static_cast<Activation>(*between(0, 3));
    const kernels::ActivationRange range = kernels::activation_range(activation, output).value();
    RC_ASSERT(range.min <= output.zero_point() && output.zero_point() <= range.max);
    const oracle::Interval limits = oracle::activation_limits(activation);
    const CodeRange codes = code_range(output.type);
    for (const auto& [code, limit] : {std::pair(range.min, limits.low), {range.max, limits.high}}) {
      const double exact = std::clamp<double>(limit / output.scale() + oracle::origin_of(output),
                                              codes.min, codes.max);
      RC_ASSERT(std::abs(code - exact) <= 0.5 + 0x1p-8);
    }
  });
}

}  // namespace
}  // namespace litecheck::property
