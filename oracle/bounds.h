#pragma once

#include <cfloat>
#include <span>

#include "oracle/rule.h"

// The error bounds that several ops share, each with its derivation. None is ever widened to make
// a run pass.
namespace litecheck::oracle {

// The relative error of one float32 operation.
inline constexpr double kFloatUlp = 0x1p-24;
// What is lost when one denormal is flushed to zero, as XNNPACK and most vector units do.
inline constexpr double kFloatFlush = 0x1p-126;

// A format that a target computes floats in.
struct Precision {
  double ulp;
  double flush;
  double largest;
  // The roundings that an operand takes on its way into the format.
  double conversions;
};
inline constexpr Precision kFloat32{kFloatUlp, kFloatFlush, FLT_MAX, 0};
inline constexpr Precision kFloat16{0x1p-11, 0x1p-14, 65504, 1};

// The nearest float16, with ties to even.
double round_to_half(double value);
// What storing a value as float16 can cost: a rounding, or all of it if it is flushed.
double half_conversion_error(double value);
// What doing so to both operands costs their product.
double half_product_error(double left, double right);

// Rounding to the nearest code, with ties either way.
inline constexpr double kHalfStep = 0.5;

// A multiplier is formed from two or three scales by up to two float32 operations, and a kernel
// that rescales in float32 rounds twice more: the accumulator and the product. A Q31 mantissa adds
// only 2^-31. So 4 ulps of |y| cover every way that runtimes do it.
inline constexpr double kMultiplierError = 4 * kFloatUlp;

// Under double rounding the Q31 product is rounded first, by up to half a unit, and the right
// shift by s makes that 2^-(s+1) of a step. With no right shift there is only one rounding.
double double_rounding_error(double multiplier);

// An exact integer times a real multiplier, one for each channel or one for all, then rounded.
Allowance requantized(std::span<const double> multipliers);

// The same where each element takes one of two multipliers, by its sign.
Allowance requantized_by_either(double first, double second);

// A float sum of n products in any order. Each term is rounded once as a product and passes
// through at most n - 1 additions, so the error is n ulps of the sum of magnitudes. Two more cover
// a final scaling, and each factor's conversion takes one. One term can lose `flushes` times the
// largest denormal. Infinite where a partial sum can overflow.
inline double float_sum_error(const Precision& precision, double magnitude_sum, double terms,
                              double flushes = 1) {
  const double error = (terms + 2 + 2 * precision.conversions) *
                       (precision.ulp * magnitude_sum + flushes * precision.flush);
  return magnitude_sum + error < precision.largest ? error : kInfinity;
}

}  // namespace litecheck::oracle
