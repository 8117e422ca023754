#pragma once

#include "cases/generate/byte_choices.h"

namespace litecheck::cases {

// A bound subgraph of one operator, with scales, zero points, lengths and axes straight from the
// bytes. The op is drawn from a seed, so that nearly all of the bytes are quantization.
Subgraph draw_with_raw_quantization(ByteChoices& choices);

}  // namespace litecheck::cases
