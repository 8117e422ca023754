#include "model/half.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace litecheck {
namespace {

constexpr uint32_t kHalfSign = 0x8000;
constexpr uint32_t kHalfInfinity = 0x7C00;
constexpr uint32_t kHalfNan = 0x7E00;
constexpr uint32_t kSmallestNormalHalf = 0x0400;

}  // namespace

float from_half(uint16_t bits) {
  const uint32_t size = bits & ~kHalfSign;
  // float32 has 13 more bits after the point, and its exponent's bias is 127 where this has 15.
  const uint32_t exponent_shift = size >= kHalfInfinity ? 255 - 31 : 127 - 15;
  const uint32_t wide = size < kSmallestNormalHalf
                            ? std::bit_cast<uint32_t>(static_cast<float>(size) * 0x1p-24F)
                            : (size << 13) + (exponent_shift << 23);
  return std::bit_cast<float>(wide | (bits & kHalfSign) << 16);
}

uint16_t to_half(double value) {
  const uint32_t sign = std::signbit(value) ? kHalfSign : 0;
  const double size = std::abs(value);
  if (!(size < 65520))
    return static_cast<uint16_t>(sign | (std::isnan(size) ? kHalfNan : kHalfInfinity));
  const int exponent = std::max(static_cast<int>(std::bit_cast<uint64_t>(size) >> 52) - 1023, -14);
  const auto steps_per_unit =
      std::bit_cast<double>(static_cast<uint64_t>(1023 + 10 - exponent) << 52);
  // Adding 2^52 rounds to a whole number, in the last bits. The leading 1 of a normal number, and a
  // carry from rounding, each add 1 to the exponent's field.
  const auto significand =
      static_cast<uint32_t>(std::bit_cast<uint64_t>(size * steps_per_unit + 0x1p52));
  return static_cast<uint16_t>(sign | ((static_cast<uint32_t>(exponent + 14) << 10) + significand));
}

Buffer to_floats(DataType type, const Buffer& data) {
  if (type != DataType::FLOAT16 || data.empty()) return data;
  return Buffer::make<float>(data.size() / sizeof(uint16_t), [&](std::span<float> values) {
    std::ranges::transform(data.as<uint16_t>(), values.begin(), from_half);
  });
}

}  // namespace litecheck
