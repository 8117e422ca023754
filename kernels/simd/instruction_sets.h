#pragma once

// Says which of Highway's targets are built, so it comes before any other of its headers. Each
// costs compile time, and SVE's vectors have no size, so they cannot be members of a struct.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#include <hwy/targets.h>

// Highway always adds a target in plain C++. The reference kernels already are that.
#define LITECHECK_PLAIN_TARGETS (HWY_SCALAR | HWY_EMU128)
