#pragma once

#include "model/node.h"
#include "model/validate.h"

namespace litecheck::oracle {

// Gives the outputs of a bound subgraph of one operator the shapes that follow from its inputs, and
// refuses one that is then too large to judge. An operator that is not valid is left as it is.
Status size_layer(Subgraph& layer, const Limits& limits);

// Only the shapes, for kernels that are run on a model with open or stale ones.
void shape_outputs(Subgraph& layer);

// Refuses a node that reads a variable tensor anywhere but as its op's own state: nothing says what
// that holds.
Status require_own_state(const Node& node);

}  // namespace litecheck::oracle
