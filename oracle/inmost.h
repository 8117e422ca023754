#pragma once

#include <ranges>

#include "oracle/values.h"

namespace litecheck::oracle {

// The tensor's data, which is its low end, with 0 wherever that lies between the two ends. Ops
// turn or have their poles there, which neither end shows.
inline Buffer inmost_values(const Tensor& low, const Buffer& high) {
  std::vector<double> values = to_doubles(low.type, low.data);
  const std::vector<double> ends = to_doubles(low.type, high);
  const double zero = origin_of(low);
  for (auto&& [value, end] : std::views::zip(values, ends)) {
    if (value < zero && end > zero) value = zero;
  }
  return from_doubles(low.type, values);
}

}  // namespace litecheck::oracle
