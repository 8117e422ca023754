#pragma once

#include <array>

#include "model/model.h"

namespace litecheck::harness::power {

inline constexpr std::array<std::string_view, 5> kFusionNames{
    "Clamp into its producer", "PAD into a window", "Chain of constant arithmetic",
    "Constant into weights or bias", "No rounding between quantized ops"};

// Rewrites a valid model in ways that are all legal, and tells which of them it has used. `bound`
// has the invocations to come.
std::array<bool, kFusionNames.size()> fuse_legally(Model& model, const Subgraph& bound);

}  // namespace litecheck::harness::power
