#pragma once

#include "harness/targets/device.h"
#include "model/case_file.h"

// The host's side of a whole runtime on a device. As for a kernel, the host lays out an image of
// the memory and inspects what comes back, but the inside of the arena never crosses the line.
namespace litecheck::harness {

// Makes each invocation of a bound subgraph. `run` is its run request. Outputs of more than
// `most_output_bytes` are a fault of the runtime, and no lack of memory.
Outcome run_on_device_runtime(const Subgraph& graph, const Frame& run, uint64_t most_output_bytes,
                              const BufferLayout& layout, const Declaration& declaration,
                              const Exchange& exchange);

// Estimates, for drawing cases. What does not fit after all is not tried.
uint64_t max_runtime_case_bytes(const Declaration& declaration);
// True for any target but a runtime on a device.
bool has_room_for(const Case& test, const Declaration& declaration);

}  // namespace litecheck::harness
