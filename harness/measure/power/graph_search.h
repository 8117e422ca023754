#pragma once

#include "harness/measure/power/fusion.h"
#include "harness/measure/power/graph_faults.h"
#include "model/result.h"

// Runs the graphs of `litecheck graphs` on the planted graph faults, and on legal fusions.
namespace litecheck::harness::power {

// A fault is looked for in a default run's graphs, until it has this many hits.
inline constexpr uint64_t kGraphsForFaults = 20'000;
inline constexpr size_t kEnoughHits = 5;

struct GraphRecord {
  const GraphFault* fault;
  uint64_t graphs = 0;
  // Those that have a place for the fault, and of these the ones that it made invalid.
  uint64_t reached = 0;
  uint64_t refused = 0;
  // The indices of the graphs that fail by it.
  std::vector<uint64_t> hits{};
};

struct GraphSurvey {
  std::vector<GraphRecord> records;
  // The graphs that each fusion has changed.
  std::array<uint64_t, kFusionNames.size()> fused{};
  // For each graph that did not pass when fused, the reason and the graph.
  std::vector<std::string> alarms{};

  [[nodiscard]] size_t found() const;
  // As Markdown tables.
  [[nodiscard]] std::string text() const;
};

Result<GraphSurvey> survey_graphs(uint64_t seed, uint64_t graphs);

}  // namespace litecheck::harness::power
