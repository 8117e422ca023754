#pragma once

#include <span>
#include <vector>

#include "oracle/coded_weights.h"

// Quantized weights on float data. A kernel quantizes the data to 8 bits at run time, group by
// group, sums integer products and scales the sums back. One that dequantizes the weights instead
// stays within the same bound.
namespace litecheck::oracle {

// The values that share a scale: `length` of them, `stride` apart.
struct InputGroups {
  size_t length = 1;
  size_t stride = 1;
  // Whether the codes must be spent on the group's own range, and not on -max..max.
  bool is_asymmetric = false;
};

// How far each value may be from what the kernel multiplies by. A sum of products is then off by at
// most the sum of these times the weights' magnitudes. `blocks` counts those of one sum, if its
// weights have any.
std::vector<double> quantization_errors(std::span<const double> values, const InputGroups& groups,
                                        size_t blocks = 0);

// The same for each of a tensor of int4 weights.
std::vector<double> int4_errors(const Tensor& weights);

// Marks the data and the weights on which runtimes have no agreed answer.
void rate_hybrid(std::span<const double> values, const Tensor& weights, Standing& standing);

}  // namespace litecheck::oracle
