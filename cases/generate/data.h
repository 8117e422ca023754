#pragma once

#include "cases/spec/op_cases.h"

// The values in a case's tensors: drawn afresh, or carried over from another case.
namespace litecheck::cases {

enum class Pattern : uint8_t {
  kSmall,     // Within a few steps of 0: readable, and never saturates at a multiplier of 1.
  kUniform,   // Over the whole range.
  kOctaves,   // Each magnitude as likely as its double.
  kRuns,      // Runs of the lowest value, the highest and 0, between noise.
  kOneEnd,    // At or next to one end throughout, which drives sums to their limit.
  kNegative,  // Below 0 throughout.
  kSparse,    // Mostly 0.
  kAny,       // Each tensor picks one of the above.
};

// Sets the tensor's data, and spreads the scales of per-channel weights.
void fill(Tensor& tensor, Content content, Pattern pattern, Random& random);

// For a graph input of any type and quantization, sound or not.
void fill_input(Tensor& tensor, Random& random);

// How values move to a tensor of another shape or zero point.
struct Carry {
  // Whether an axis that shrinks keeps its end instead of its start. One that grows repeats.
  bool keeps_end = false;
  // Whether codes move with the zero point, so that real values stay.
  bool keeps_real_values = true;
};
// The donor must have the same type and at least one element.
void carry_over(const Tensor& donor, Tensor& tensor, Content content, Carry carry);

}  // namespace litecheck::cases
