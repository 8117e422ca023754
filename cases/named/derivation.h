#pragma once

#include <vector>

#include "oracle/expectation.h"

namespace litecheck::cases {

// States an op's error bound as docs/oracle.md gives it, apart from the oracle's code. Define one
// beside the op's named cases. The oracle's intervals must be no wider, and an op without one must
// be exact, apart from flushing a denormal.
struct Derivation {
  // For each element, in steps of the output. `results` are the exact ones, in steps from its zero
  // point.
  using Bounds = std::vector<double> (*)(const Node& node, const std::vector<double>& results);

  Derivation(std::initializer_list<OpCode> ops, Bounds bounds) noexcept;

  // Null for an exact op.
  static Bounds find(OpCode op);
};

// The terms of docs/oracle.md.
inline constexpr double kU = 0x1p-24;
// D(M), of the multiplier or its neighbours in float32.
double double_rounding(double multiplier);
// R(M) for the result y.
double requantizing(double multiplier, double y);
// A tensor's scale, or 1.
double step(const Tensor& tensor);
// An operand's real values, broadcast to the output's shape.
std::vector<double> operand_values(const Node& node, size_t input);
// The op's real results if each value of its float32 inputs were changed.
std::vector<double> results_on(const Node& node, double (*change)(double value));
bool is_denormal(double value);

// `bound(i, y)` for each result.
template <typename Bound>
std::vector<double> for_each_result(std::vector<double> results, Bound bound) {
  for (size_t i = 0; i < results.size(); ++i) results[i] = bound(i, results[i]);
  return results;
}

}  // namespace litecheck::cases
