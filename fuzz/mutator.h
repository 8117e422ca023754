#pragma once

#include <cstdint>

#include "model/buffer.h"

namespace litecheck::fuzz {

// Both take any bytes and return a sound flatbuffer, so that the fuzzer's time goes into what lies
// behind the verifier.
Buffer mutate(ByteSpan input, uint64_t seed);
Buffer cross_over(ByteSpan first, ByteSpan second, uint64_t seed);

}  // namespace litecheck::fuzz
