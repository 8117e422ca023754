#pragma once

#include "cases/named/named_case.h"
#include "oracle/compare.h"

namespace litecheck::cases {

// For an op with several right answers: whether the oracle takes the values of these outputs as
// one.
inline bool is_right_answer(const Operator& op, const std::vector<Tensor>& inputs,
                            std::vector<Tensor> outputs) {
  std::vector<Buffer> shown;
  shown.reserve(outputs.size());
  for (Tensor& output : outputs) shown.push_back(std::exchange(output.data, {}));
  const Subgraph graph = single_op_graph(op, inputs, std::move(outputs));
  const oracle::Expectation expectation = oracle::expect(only_node(graph));
  EXPECT_TRUE(oracle::has_one_answer(expectation.tier)) << expectation.reason;
  return expectation.is_valid() && oracle::compare(expectation, shown).wrong == 0;
}

}  // namespace litecheck::cases
