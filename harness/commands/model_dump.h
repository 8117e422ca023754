#pragma once

#include "harness/commands/model_loader.h"

namespace litecheck::harness {

// Judges each layer of the main subgraph by what a device has dumped of its operands and results.
// Refuses a file that does not fit its tensor.
Result<Report> check_dump(const LoadedModel& loaded, const NamedFiles& files,
                          const RunSettings& settings);

}  // namespace litecheck::harness
