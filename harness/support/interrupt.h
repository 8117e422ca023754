#pragma once

namespace litecheck::harness {

// After this, SIGINT, SIGTERM and SIGHUP ask the run to wind up and report; a second one kills it.
// It also calls `ignore_write_signals`.
void catch_interrupts();
// A pipe to a target that has died, and a file past a size limit, become errors like any other.
void ignore_write_signals();
bool is_interrupted();

}  // namespace litecheck::harness
