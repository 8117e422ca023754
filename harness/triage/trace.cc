#include "harness/triage/trace.h"

#include "kernels/runtime.h"
#include "oracle/workload.h"

namespace litecheck::harness {

cases::Trace trace(const Case& test, const Limits& limits) {
  Model open = test.model;
  std::vector<int32_t> written;
  for (const Operator& op : open.main().operators) written.append_range(op.outputs);
  std::erase_if(
      written, [&](int32_t index) { return open.main().tensor(index).type == DataType::RESOURCE; });
  open.main().outputs = written;
  kernels::Runtime runtime(std::move(open), {.limits = limits}, oracle::shape_outputs);
  cases::Trace graphs;
  for (size_t invocation = 0; invocation < test.invocations.size(); ++invocation) {
    Subgraph& graph = graphs.emplace_back(bound_graph(test, invocation));
    const Outcome outcome = runtime.invoke(feeds_of(graph).front());
    if (outcome.kind != Outcome::Kind::kDone) return {};
    for (const auto& [index, shape, data] :
         std::views::zip(written, outcome.shapes, outcome.outputs)) {
      graph.tensor(index).shape = shape;
      graph.tensor(index).data = data;
    }
  }
  return graphs;
}

}  // namespace litecheck::harness
