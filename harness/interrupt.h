#pragma once

namespace litecheck::harness {

// After this, SIGINT, SIGTERM and SIGHUP ask the run to wind up and report; a second one kills it.
// SIGPIPE is ignored, as a target may die while it is written to.
void catch_interrupts();
bool is_interrupted();

}  // namespace litecheck::harness
