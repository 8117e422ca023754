#include "cases/choices.h"

#include <cmath>

namespace litecheck::cases {

uint64_t combine_seeds(std::initializer_list<uint64_t> parts) {
  uint64_t seed = 0;
  for (const uint64_t part : parts) seed = Random(seed ^ part).next();
  return seed;
}

double Choices::magnitude(int32_t low, int32_t high) {
  const int32_t exponent = between(low, high - 1);
  return std::ldexp(1 + below(1U << 23) * 0x1p-23, exponent);
}

}  // namespace litecheck::cases
