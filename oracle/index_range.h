#pragma once

#include <optional>
#include <vector>

#include "model/node.h"

// Operands whose indices select data. Their values come with the data, so no shape depends on them.
namespace litecheck::oracle {

// Element i of the input is in range if it is at least 0 and below `limits[i % limits.size()]`.
// Nothing for any other operand, or where the node is too malformed to tell.
std::optional<Shape> index_limits(const Node& node, size_t input);

// The values of an int16, int32 or int64 tensor.
std::vector<int64_t> index_values(const Tensor& tensor);

// The input is a list of tuples, each with an index for each limit. Gives their places in row-major
// order, and -1 for one that is out of range.
std::vector<int64_t> selected_places(const Node& node, size_t input);

}  // namespace litecheck::oracle
