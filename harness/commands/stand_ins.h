#pragma once

#include "model/model.h"
#include "model/random.h"

// Data for tensors that nothing supplies: inputs that the user did not give, and the results of
// layers that cannot be run.
namespace litecheck::harness {

// What a model does not say about its inputs.
struct Guess {
  // Plain integers are mostly indices, counts or divisors.
  CodeRange integers{1, 100};
  // For an open extent other than the batch, where the file stores 1.
  int32_t open_extent = 1;
};

// The guesses that would give a subgraph different inputs, the most telling first.
std::vector<Guess> guesses_for(const Subgraph& graph);

// Over the whole range of a quantized type, and in -1..1 for floats.
Buffer generated_data(const Tensor& tensor, CodeRange integers, Random& random);
// An input that is read as indices gets some from all over their range.
std::vector<Feed> generated_feeds(const Subgraph& graph, const Guess& guess, Random& random);

}  // namespace litecheck::harness
