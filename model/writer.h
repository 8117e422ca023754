#pragma once

#include "model/model.h"
#include "model/reader.h"

namespace litecheck {

// The strict form that LiteRT and TFLite Micro both load: both op codes, an empty buffer 0, no
// empty data vectors, and data aligned to 16 bytes.
Buffer write_model(const Model& model, const Metadata& metadata = {});

}  // namespace litecheck
