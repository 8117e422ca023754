#include "oracle/trial.h"

#include <algorithm>
#include <map>

#include "model/validate.h"

namespace litecheck::oracle {
namespace {

// A shape from an operand's data is not bounded by the file's size, as a stored one is.
constexpr Limits kRunTimeLimits{.tensor_bytes = uint64_t{1} << 27};

// Where an op takes indices at run time, a converter stores a placeholder for its output's shape.
void resolve_run_time_shapes(Subgraph& graph) {
  const Node node = only_node(graph);
  const Rule* rule = find_rule(node.code());
  if (rule == nullptr || !rule->operands.fits(node)) return;
  const std::optional<size_t> place = rule->operands.find(Role::kIndices);
  if (!place || rule->operands[*place].must_be_constant || !node.has_input(*place)) return;
  if (node.input(*place).is_constant || node.input(*place).data.empty()) return;
  Subgraph resolved = graph;
  Tensor& indices = resolved.tensor(resolved.operators.front().inputs[*place]);
  indices.is_constant = true;
  if (!infer_shapes(resolved, 0)) return;
  indices.is_constant = false;
  if (validate(resolved, kRunTimeLimits)) graph = std::move(resolved);
}

}  // namespace

Trial make_trial(Subgraph graph, const Criteria& criteria) {
  resolve_run_time_shapes(graph);
  Expectation expectation = expect(only_node(graph), criteria);
  const std::vector<int32_t>& written = graph.operators.front().outputs;
  // A file may list them in any order.
  if (expectation.is_valid() && graph.outputs != written) {
    std::map<int32_t, ExpectedOutput> by_tensor;
    for (size_t i = 0; i < written.size(); ++i)
      by_tensor.emplace(written[i], std::move(expectation.outputs[i]));
    expectation.outputs.clear();
    for (const int32_t index : graph.outputs) expectation.outputs.push_back(by_tensor.at(index));
  }
  return {std::move(graph), std::move(expectation), criteria};
}

}  // namespace litecheck::oracle
