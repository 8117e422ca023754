#pragma once

#include "model/node.h"

namespace litecheck::oracle::curve_ops {

// For a valid int16 node: how far apart, in steps, the two table entries around an input may be.
double largest_table_rise(const Node& node);

}  // namespace litecheck::oracle::curve_ops
