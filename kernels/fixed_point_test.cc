#include "kernels/fixed_point.h"

#include <cmath>

#include "model/test_support.h"

namespace litecheck::kernels {
namespace {

constexpr Multiplier kQuarter{1 << 30, -1};

TEST(FixedPoint, DoubleRoundingLiftsANearTie) {
  // 5/4 = 1.25. The product 2.5 rounds to 3, and 3/2 to 2.
  EXPECT_EQ(rescale(5, kQuarter, Rounding::kDouble), 2);
  EXPECT_EQ(rescale(5, kQuarter, Rounding::kSingle), 1);
}

TEST(FixedPoint, NegativeTiesTellTheRulesApart) {
  // -6/4 = -1.5: away from zero in the shift, but upward when rounded once.
  EXPECT_EQ(rescale(-6, kQuarter, Rounding::kDouble), -2);
  EXPECT_EQ(rescale(-6, kQuarter, Rounding::kSingle), -1);
  EXPECT_EQ(rescale_wide(-6, kQuarter), -1);
}

TEST(FixedPoint, ShiftsPastTheWordDoNotWrap) {
  for (const Rounding rounding : {Rounding::kDouble, Rounding::kSingle}) {
    EXPECT_EQ(rescale(INT32_MAX, {INT32_MAX, -33}, rounding), 0);
    EXPECT_EQ(rescale(INT32_MIN, {INT32_MAX, -500}, rounding), 0);
    EXPECT_GE(rescale(1, {1 << 30, 500}, rounding), 1 << 30);
    EXPECT_LE(rescale(-1, {1 << 30, 40}, rounding), -(1 << 30));
  }
  EXPECT_EQ(rescale_wide(INT64_MAX, {INT32_MAX, 500}), INT32_MAX);
}

TEST(FixedPoint, AMantissaThatRoundsUpToOneIsHalved) {
  EXPECT_EQ(quantize_multiplier(1 - 0x1p-40), (Multiplier{1 << 30, 1}));
  EXPECT_EQ(quantize_multiplier_below_one(1 - 0x1p-40), (Multiplier{INT32_MAX, 0}));
}

TEST(FixedPoint, RefusesWhatIsNoMultiplier) {
  EXPECT_THAT(quantize_multiplier(-1), FailsWith("negative"));
  EXPECT_THAT(quantize_multiplier(NAN), FailsWith("not finite"));
  EXPECT_THAT(quantize_multiplier(INFINITY), FailsWith("not finite"));
  EXPECT_THAT(quantize_multiplier_below_one(1), FailsWith("not below 1"));
}

TEST(FixedPoint, TheReciprocalOfEverySixteenBitDivisorHas27GoodBits) {
  for (int32_t divisor = 1; divisor <= 65535; ++divisor) {
    const auto [mantissa, shift] = reciprocal(divisor);
    ASSERT_NEAR(std::ldexp(mantissa, shift - 31) * divisor, 1.0, 0x1p-27) << divisor;
  }
}

}  // namespace
}  // namespace litecheck::kernels
