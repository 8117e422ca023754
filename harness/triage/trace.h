#pragma once

#include "cases/graphs/shrink_graph.h"
#include "model/validate.h"

namespace litecheck::harness {

// By the built-in kernels; empty if they refuse the case.
cases::Trace trace(const Case& test, const Limits& limits);

}  // namespace litecheck::harness
