#pragma once

#include "cases/generate/build.h"

namespace litecheck::cases {

// Branch-free kernels look the same to edge coverage whatever their sizes and values. So the
// generator's parameters count too, and so does each step closer to the edge of the bound.
// libFuzzer keeps any input that is the first to set one of its extra counters.
void count_features(const oracle::Trial& trial, double closest_call, std::span<uint8_t> counters);

}  // namespace litecheck::cases
