#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/kernel.h"

// Index arithmetic in which each axis can be worked out alone.
namespace litecheck::kernels {

// Stands for a position that is outside the input.
inline constexpr int64_t kOutside = -1;

// For each axis, what each position along it adds to an offset in elements.
using AxisOffsets = std::vector<std::vector<int64_t>>;

std::vector<int64_t> evenly_spaced(int64_t count, int64_t first, int64_t step);
// In elements, for row-major storage.
std::vector<int64_t> strides_of(const Shape& shape);

// Calls `visit(offset)` for each combination of positions, with the last axis fastest.
template <typename Visit>
void for_each_offset(const AxisOffsets& axes, Visit&& visit, size_t axis = 0, int64_t base = 0) {
  if (axis == axes.size()) return visit(base);
  for (const int64_t offset : axes[axis]) {
    const int64_t sum = base == kOutside || offset == kOutside ? kOutside : base + offset;
    if (axis + 1 == axes.size()) {
      visit(sum);
    } else {
      for_each_offset(axes, visit, axis + 1, sum);
    }
  }
}

// The Eval that copies the bytes of input 0, for an op that changes only the shape.
Eval bind_copy(const Node& node);

// The Eval that copies input 0 into the output, taking `operands.input(fill_operand)` or else the
// zero point for what is outside. The node's operands must have been checked.
Result<Eval> bind_gather(const Node& node, AxisOffsets axes, size_t fill_operand = SIZE_MAX);

// The Eval that sets all of the output to `operands.input(fill_operand)`, or else the zero point.
Eval bind_fill(const Node& node, size_t fill_operand = SIZE_MAX);

// Writes an element of `size` bytes over and over, until `bytes` are full.
void repeat_element(const void* element, size_t size, uint8_t* output, size_t bytes);

// The element that stands for 0 in a checked tensor of any type lies at the start of this.
using ZeroElement = std::array<int64_t, 2>;
ZeroElement zero_element_of(const Tensor& tensor);

}  // namespace litecheck::kernels
