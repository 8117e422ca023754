#pragma once

#include <vector>

#include "model/node.h"

namespace litecheck::oracle {

// How far, in output steps, each result of an int16 op may be from `function` of its input, if a
// kernel interpolates in a table of 513 entries.
std::vector<double> interpolation_errors(const Node& node, double (*function)(double x));
// The most by which the two entries around one of its inputs may differ.
double largest_rise(const Node& node, double (*function)(double x));

}  // namespace litecheck::oracle
