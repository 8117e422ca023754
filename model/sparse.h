#pragma once

#include "model/node.h"

// Sparse constants as arrays, and back. Each must have passed `validate`, and have elements of a
// whole number of bytes.
namespace litecheck {

// For each stored element, its place in row-major order.
std::vector<size_t> stored_places(const Tensor& sparse);

// The same if every element were stored, for a tensor whose data is still an array.
std::vector<size_t> traversal_places(Tensor tensor);

// What is not stored has bytes of 0, whatever the zero point. A dense tensor comes back as it is.
Tensor densified(Tensor tensor);

// Stores row-major data in the tensor's levels. One that has any segments is compressed: it leaves
// out each position below which all bytes are 0.
Tensor compressed(Tensor tensor);

// Whether it is a FULLY_CONNECTED that reads sparse weights itself, with no DENSIFY before it.
bool has_sparse_weights(const Node& node);
// Such a node alone, with its weights as an array.
Subgraph with_dense_weights(const Node& node);

}  // namespace litecheck
