#pragma once

#include "harness/commands/model_loader.h"

namespace litecheck::harness {

// Gives the report a row for each operator, not yet judged, and what there is to say of the file
// itself. Returns the number of each subgraph's first layer.
std::vector<size_t> list_layers(const LoadedModel& loaded, Report& report);

}  // namespace litecheck::harness
