#include "cases/generate/features.h"

#include <cmath>

namespace litecheck::cases {
namespace {

// Small values stand for themselves, and larger ones for their octave.
uint64_t bucket(const Parameter& parameter, double value) {
  if (!std::isnormal(value)) return 0;
  const int octave = std::clamp(std::ilogb(value), -32, 32);
  const int real_bucket = 1 + (octave + 32) / 4;
  const int whole_bucket =
      (value < 0 ? 64 : 0) + (octave < 2 ? static_cast<int>(std::abs(value)) : 2 + octave);
  return static_cast<uint64_t>(parameter.kind == Parameter::Kind::kReal ? real_bucket
                                                                        : whole_bucket);
}

}  // namespace

void count_features(const oracle::Trial& trial, double closest_call, std::span<uint8_t> counters) {
  const Spec spec = describe(trial);
  const auto count = [&](uint64_t feature, uint64_t value) {
    const uint64_t key = combine_seeds(
        {static_cast<uint64_t>(spec.op()), static_cast<uint64_t>(spec.type()), feature, value});
    counters[key % counters.size()] = 1;
  };
  count(0, static_cast<uint64_t>(trial.expectation.tier));
  count(1, static_cast<uint64_t>(-4 * std::log2(1 - closest_call + 0x1p-12) + 1));
  uint64_t feature = 2;
  for (const auto& [parameter, value] : spec.entries()) count(feature++, bucket(*parameter, value));
}

}  // namespace litecheck::cases
