#pragma once

#include <span>
#include <vector>

#include "oracle/rule.h"

// Exact results of integer ops. A double cannot hold every int64.
namespace litecheck::oracle {

// Holds any sum or product of two int64s.
__extension__ using Int128 = __int128;
// Outside every type, as the result of an operation that has none.
inline constexpr Int128 kNoInteger = Int128{1} << 126;

constexpr Int128 magnitude(Int128 value) { return value < 0 ? -value : value; }
bool fits_type(Int128 value, DataType type);

// Each element of an integer tensor, in steps from its zero point.
std::vector<Int128> whole_values(const Tensor& tensor);
// The same, with one for each element of the shape that the tensor is broadcast to.
std::vector<Int128> whole_values(const Tensor& tensor, const Shape& target);

// For an output without a scale. A value that the type cannot hold has no agreed answer.
RealOutput exact_integers(DataType type, std::span<const Int128> values);

}  // namespace litecheck::oracle
