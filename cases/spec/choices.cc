#include "cases/spec/choices.h"

#include <cmath>

namespace litecheck::cases {
namespace {

// A binary tree over this many cases has a node for each bit of a random word.
constexpr uint32_t kBlock = 64;

}  // namespace

double Choices::magnitude(int32_t low, int32_t high) {
  const int32_t exponent = between(low, high - 1);
  return std::ldexp(1 + below(1U << 23) * 0x1p-23, exponent);
}

SeededChoices::SeededChoices(uint64_t series_seed, uint64_t index)
    : random_(combine_seeds({series_seed, index})),
      block_seed_(combine_seeds({~series_seed, index / kBlock})),
      place_in_block_(static_cast<uint32_t>(index % kBlock)) {}

// Each aligned 2 cases of a block get one answer from each half of the range, each 4 one from each
// quarter, and so on. The order is shuffled apart for each question, so the answers of a single
// case are as uniform and independent as those of `below`.
uint32_t SeededChoices::in_turn(uint32_t count, uint32_t topic) {
  if (!block_seed_) return below(count);
  const uint64_t question = ((uint64_t{count} << 32 | topic) * kGoldenRatio) >> 57;
  const uint64_t swaps = Random(*block_seed_ ^ (question << 32 | times_asked_[question]++)).next();
  uint64_t part = 0;
  for (uint32_t node = kBlock + place_in_block_; node > 1; node /= 2)
    part = 2 * part + ((node ^ (swaps >> (node / 2))) & 1);
  const uint64_t share = (part << 32 | random_.next() >> 32) / kBlock;
  return static_cast<uint32_t>((share * count) >> 32);
}

}  // namespace litecheck::cases
