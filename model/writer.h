#pragma once

#include "model/model.h"
#include "model/reader.h"

namespace litecheck {

// The strict form that LiteRT and TFLite Micro both load: both op codes, an empty buffer 0, no
// empty data vectors, and data aligned to 16 bytes. Every tensor and subgraph gets a name.
Buffer write_model(const Model& model, const Metadata& metadata = {});
// As the only subgraph of a model.
Buffer write_model(const Subgraph& graph);

}  // namespace litecheck
