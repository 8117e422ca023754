#pragma once

#include "model/types.h"

namespace litecheck {

// For the ops that converters put between an FFT and what takes its results apart.
inline constexpr TypeSet kNumericAndComplex = kNumericTypes | TypeSet{DataType::COMPLEX64};

}  // namespace litecheck
