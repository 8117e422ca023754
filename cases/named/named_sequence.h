#pragma once

#include "cases/named/named_case.h"

// For the named cases and the derivations of ops with state.
namespace litecheck::cases {

Tensor variable(Tensor tensor);

// The subgraph has one input and one output, and is bound to its first invocation. The kernels must
// give exactly these values in each, and the oracle must allow them.
void expect_sequence(const kernels::KernelSet& set, Subgraph graph,
                     const std::vector<Values>& later_inputs, const std::vector<Values>& outputs);

// One vector of an input times one row of weights, in real units.
struct StatedProduct {
  StatedProduct(const Tensor& input, size_t vector, const Tensor& weights, size_t row);

  // As part of a float sum of that many terms, of which `other_magnitudes` are not its own.
  [[nodiscard]] double float_error(double terms, double other_magnitudes = 0) const;

  // Of its terms, added up.
  double magnitude = 0;
  // What quantizing the vector costs, if the weights are hybrid.
  double hybrid_error = 0;
};

}  // namespace litecheck::cases
