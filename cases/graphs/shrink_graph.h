#pragma once

#include <functional>

#include "cases/graphs/cut.h"

namespace litecheck::cases {

struct GraphProbes {
  // Gets only cases that have a trace, with the right stored shapes.
  std::function<bool(const Case& test)> fails;
  // Empty for a case that is not valid.
  std::function<Trace(const Case& test)> trace;
};

// Drops invocations, operators and outputs, puts an ADD in place of each operator whose kind does
// not matter, and then makes sizes smaller and values plainer.
Case shrink_graph(Case test, const GraphProbes& probes);

}  // namespace litecheck::cases
