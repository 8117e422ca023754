#pragma once

#include <cstdint>

#include "model/buffer.h"

namespace litecheck::fuzz {

// Both take any bytes and return a sound flatbuffer, so that the fuzzer's time goes into what lies
// behind the verifier.
Buffer mutate(ByteSpan input, uint64_t seed);
Buffer cross_over(ByteSpan first, ByteSpan second, uint64_t seed);

// Copies a mutant to the engine and returns its size; 0 says that there is none.
inline size_t hand_over(const Buffer& mutant, std::span<uint8_t> room) {
  if (mutant.size() > room.size()) return 0;
  std::ranges::copy(mutant.bytes(), room.begin());
  return mutant.size();
}

}  // namespace litecheck::fuzz
