#pragma once

#include <span>

#include "oracle/rule.h"

// The error bounds that several ops share, each with its derivation. None is ever widened to make
// a run pass.
namespace litecheck::oracle {

// The relative error of one float32 operation.
inline constexpr double kFloatUlp = 0x1p-24;
// What is lost when one denormal is flushed to zero, as XNNPACK and most vector units do.
inline constexpr double kFloatFlush = 0x1p-126;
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

// A float32 sum of n products in any order. Each term is rounded once as a product and passes
// through at most n - 1 additions, so the error is n ulps of the sum of magnitudes, to first order.
// Two more cover the second order and a final scaling. `flush` is what one term can lose to
// flushed denormals. Infinite where a partial sum can overflow.
double float_sum_error(double magnitude_sum, double terms, double flush = kFloatFlush);

}  // namespace litecheck::oracle
