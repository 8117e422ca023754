#pragma once

#include "harness/triage/tester.h"
#include "oracle/graph_trial.h"

namespace litecheck::harness {

// The target gets a file of the whole model.
TestResult test_graph(const oracle::GraphTrial& graph, Tester& tester);

// Each operator of the main subgraph alone, on its operands of each invocation.
std::vector<Trial> layers_of(const oracle::GraphTrial& graph, const RunSettings& settings);

struct LayerFailure {
  Trial trial;
  TestResult result;
};
// The first that fails alone in each operator's place, among those that could explain the symptom.
std::vector<LayerFailure> failing_layers(const oracle::GraphTrial& graph, const Symptom& symptom,
                                         Tester& tester, const RunSettings& settings);

struct GraphFailure {
  oracle::GraphTrial graph;
  TestResult result;
  bool has_failed_again = false;
  // Says so if shrinking was cut short.
  std::string remark{};
};
// The smallest graph that fails in the same way, while none of its operators does alone.
GraphFailure shrink_failure(GraphFailure failure, Tester& tester, const RunSettings& settings);

}  // namespace litecheck::harness
