#include "model/half.h"

#include <gtest/gtest.h>

#include <cmath>

namespace litecheck {
namespace {

TEST(Half, EveryValueIsAsTheFormatDefinesIt) {
  for (uint16_t bits = 0; bits < 0x7C00; ++bits) {
    const int exponent = bits >> 10;
    const double fraction = (bits & 0x3FF) / 1024.0;
    const double value =
        exponent == 0 ? std::ldexp(fraction, -14) : std::ldexp(1 + fraction, exponent - 15);
    ASSERT_EQ(from_half(bits), value);
    ASSERT_EQ(from_half(bits | 0x8000), -value);
    ASSERT_EQ(to_half(value), bits);
    ASSERT_EQ(to_half(-value), bits | 0x8000);
  }
  EXPECT_EQ(from_half(0xFC00), -INFINITY);
  EXPECT_TRUE(std::isnan(from_half(0x7C01)));
  EXPECT_TRUE(std::isnan(from_half(to_half(NAN))));
}

TEST(Half, RoundsToTheNearestAndTiesToEven) {
  for (uint16_t below = 0; below < 0x7C00; ++below) {
    const auto above = static_cast<uint16_t>(below + 1);
    // Infinity stands where 2^16 would.
    const double tie = (from_half(below) + std::min<double>(from_half(above), 0x1p16)) / 2;
    ASSERT_EQ(to_half(std::nextafter(tie, 0.0)), below);
    ASSERT_EQ(to_half(tie), below % 2 == 0 ? below : above);
    ASSERT_EQ(to_half(std::nextafter(tie, HUGE_VAL)), above);
  }
  EXPECT_EQ(to_half(-1e300), 0xFC00);
}

}  // namespace
}  // namespace litecheck
