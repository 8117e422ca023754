#pragma once

#include <span>

#include "oracle/weighted.h"
#include "oracle/window.h"

// Winograd's algorithm computes a tile of up to 4x4 outputs from sums and differences of its 6x6
// inputs, so an output takes rounding error from cells outside its own window.
namespace litecheck::oracle {

// For a CONV_2D: float, 3x3, one group, and no stride or dilation.
bool suits_winograd(const WeightedSum& sum, const Slides& slides);

// Adds to each output's error what the algorithm can lose in float32.
void add_winograd_errors(const WeightedSum& sum, const Slides& slides, std::span<double> errors);

}  // namespace litecheck::oracle
