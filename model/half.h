#pragma once

#include <cstdint>

#include "model/buffer.h"
#include "model/types.h"

// float16, which is held as its bits: it has no C++ type that every compiler of ours computes with.
namespace litecheck {

// Exact: every float16 is a float32.
float from_half(uint16_t bits);
// To the nearest, with ties to even. From 65520 on that is infinity.
uint16_t to_half(double value);

// The values of float32, float16 or complex64 data, as float32.
Buffer to_floats(DataType type, const Buffer& data);

}  // namespace litecheck
