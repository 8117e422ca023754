#include "cases/choices.h"

#include <cmath>
#include <utility>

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

// Multiples of the golden ratio fill a circle as evenly as any sequence can.
SeededChoices::SeededChoices(uint64_t series_seed, uint64_t index)
    : random_(combine_seeds({series_seed, index})), turn_(series_seed + index * kGoldenRatio) {}

uint32_t SeededChoices::in_turn(uint32_t count) {
  const std::optional<uint64_t> turn = std::exchange(turn_, std::nullopt);
  return turn ? static_cast<uint32_t>(((*turn >> 32) * count) >> 32) : below(count);
}

}  // namespace litecheck::cases
