#pragma once

#include <cstdint>

#include "model/reader.h"

namespace litecheck::cases {

// For whatever a fuzzer makes: small, so that any input runs in milliseconds.
inline constexpr Limits kFuzzLimits{.tensor_bytes = 1 << 20};

// The file's main subgraph, bound to its stored inputs, or to generated ones where those do not
// fit.
Subgraph with_inputs(ModelFile file);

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

}  // namespace litecheck::cases
