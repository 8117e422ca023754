#include "cases/graphs/graph_generator.h"
#include "cases/graphs/graph_text.h"
#include "kernels/runtime.h"
#include "kernels/sets/kernel_sets.h"
#include "oracle/compare.h"
#include "oracle/workload.h"
#include "property/property.h"

namespace litecheck::property {
namespace {

oracle::GraphTrial any_graph() {
  RapidChoices choices;
  Result<oracle::GraphTrial> graph = cases::draw_graph(choices, {});
  RC_PRE(graph.has_value());
  for (const cases::Line& line : cases::graph_text(graph->test))
    RC_LOG() << line.label << ' ' << line.text << '\n';
  return std::move(*graph);
}

TEST(GraphProperty, TheRuntimeStaysInsideThePropagatedIntervals) {
  for_all(300, [] {
    const oracle::GraphTrial graph = any_graph();
    for (const kernels::KernelSet& set : kernels::kernel_sets()) {
      kernels::Runtime runtime(graph.test.model, {&set}, oracle::shape_outputs);
      const Outcome outcome = runtime.invoke_all(graph.trial.graph);
      if (outcome.kind != Outcome::Kind::kDone) RC_FAIL(outcome.detail);
      if (oracle::compare(graph.trial.expectation, outcome.outputs).wrong > 0)
        RC_FAIL(oracle::mismatch_text(graph.trial.expectation, outcome.outputs));
    }
  });
}

TEST(GraphProperty, AGraphReadsBackWithTheSameAnswer) {
  for_all(60, [] {
    const oracle::GraphTrial graph = any_graph();
    const Case read = to_case(read_model(write_case(graph.test).bytes()).value()).value();
    const oracle::GraphTrial again = oracle::make_graph_trial(read, {}).value();
    RC_ASSERT(std::ranges::equal(graph.trial.expectation.outputs, again.trial.expectation.outputs,
                                 {}, &oracle::ExpectedOutput::bounds,
                                 &oracle::ExpectedOutput::bounds));
  });
}

}  // namespace
}  // namespace litecheck::property
