#pragma once

#include "harness/screen.h"
#include "kernels/interpreter.h"

namespace litecheck::harness {

Runner kernel_runner(const kernels::Settings& settings);

// The reply to one request of the exec: protocol.
Frame answer(const Frame& request, const Runner& run, const Limits& limits);

// Speaks the exec: protocol on standard input and output, until the input ends.
Status serve(const Runner& run, const Limits& limits = {});

}  // namespace litecheck::harness
