#pragma once

#include <cstdint>
#include <initializer_list>

namespace litecheck {

// Its fraction, as a share of 2^64.
inline constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

// SplitMix64. The standard library's distributions differ between platforms, so none is used.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t mixed = state_ += kGoldenRatio;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }
  // For 1 <= count <= 2^32.
  uint64_t below(uint64_t count) { return ((next() >> 32) * count) >> 32; }

 private:
  uint64_t state_;
};

// One seed from several numbers, each of which changes all of it.
inline uint64_t combine_seeds(std::initializer_list<uint64_t> parts) {
  uint64_t seed = 0;
  for (const uint64_t part : parts) seed = Random(seed ^ part).next();
  return seed;
}

}  // namespace litecheck
