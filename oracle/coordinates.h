#pragma once

#include <array>
#include <vector>

#include "model/result.h"
#include "model/validate.h"

namespace litecheck::oracle {

// A position in a tensor. Entries past its rank are 0.
using Coordinates = std::array<int64_t, kMaxRank>;

// Calls `visit(coordinates)` for each element, in the order of storage.
template <typename Visit>
void for_each_position(const Shape& shape, Visit visit) {
  Coordinates at{};
  for (int64_t left = element_count(shape); left > 0; --left) {
    visit(at);
    for (size_t axis = shape.size(); axis > 0; --axis) {
      if (++at[axis - 1] < shape[axis - 1]) break;
      at[axis - 1] = 0;
    }
  }
}

// The place in storage; -1 for a position outside the shape.
inline int64_t index_of(const Shape& shape, const Coordinates& at) {
  int64_t index = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (at[axis] < 0 || at[axis] >= shape[axis]) return -1;
    index = index * shape[axis] + at[axis];
  }
  return index;
}

Result<Shape> require_broadcast(const Shape& left, const Shape& right);

// Repeats the values of a tensor of `shape` along its axes of extent 1, until they fill `target`,
// which must not be empty.
std::vector<double> stretched(std::vector<double> values, const Shape& shape, const Shape& target);
// For each element of `target`, the place of the element of `shape` that is broadcast to it.
std::vector<size_t> stretched_places(const Shape& shape, const Shape& target);

}  // namespace litecheck::oracle
