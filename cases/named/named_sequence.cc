#include "cases/named/named_sequence.h"

#include "cases/named/derivation.h"
#include "oracle/compare.h"
#include "oracle/trial.h"

namespace litecheck::cases {

Tensor variable(Tensor tensor) {
  tensor.is_variable = true;
  return tensor;
}

void expect_sequence(const kernels::KernelSet& set, Subgraph graph,
                     const std::vector<Values>& later_inputs, const std::vector<Values>& outputs) {
  const Tensor& input = graph.tensor(graph.inputs[0]);
  for (const Values& values : later_inputs)
    graph.later_feeds.push_back({{input.shape, from_doubles(input.type, values)}});
  const Result<std::vector<Buffer>> results = kernels::run_graph(graph, {&set});
  ASSERT_TRUE(results) << results.error();
  std::vector<Values> got;
  for (const Buffer& result : *results)
    got.push_back(to_doubles(graph.tensor(graph.outputs[0]).type, result));
  EXPECT_EQ(got, outputs);
  const oracle::Expectation expectation = oracle::make_trial(graph).expectation;
  ASSERT_TRUE(oracle::has_one_answer(expectation.tier)) << expectation.reason;
  EXPECT_EQ(oracle::compare(expectation, *results).wrong, 0U);
}

StatedProduct::StatedProduct(const Tensor& input, size_t vector, const Tensor& weights,
                             size_t row) {
  const auto depth = static_cast<size_t>(input.shape.back());
  const auto part = [&](const Tensor& tensor, size_t index) {
    const size_t bytes = depth * element_size(tensor.type);
    return oracle::magnitudes(
        oracle::real_values({tensor.type,
                             {},
                             tensor.quantization,
                             Buffer::copy_of(tensor.data.bytes().subspan(index * bytes, bytes))}));
  };
  const Values values = part(input, vector);
  const Values factors = part(weights, row);
  const bool is_hybrid = weights.is_quantized() && !input.is_quantized();
  // Half of a 127th of the largest value, and a little for rounding.
  const double moved = is_hybrid ? std::ranges::max(values) / 253 + 0x1p-60 : 0;
  for (size_t i = 0; i < depth; ++i) {
    magnitude += values[i] * factors[i];
    hybrid_error += moved * factors[i];
  }
}

// The last term stands for all that is flushed.
double StatedProduct::float_error(double terms, double other_magnitudes) const {
  return hybrid_error +
         (terms + 5) * (kU * (magnitude + hybrid_error + other_magnitudes) + 0x1p-60);
}

}  // namespace litecheck::cases
