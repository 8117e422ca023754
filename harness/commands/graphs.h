#pragma once

#include "cases/graphs/graph_builder.h"
#include "harness/commands/model_pieces.h"
#include "harness/report/report.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

struct GraphPlan {
  // Over all shards. This run takes those whose index leaves `remainder` when divided by `shards`.
  uint64_t count = 0;
  uint64_t remainder = 0;
  uint64_t shards = 1;
  uint64_t seed = 0;
  cases::GraphLimits limits{};
  size_t jobs = 1;
  // Whether the user asked for graphs, so that a run which judges none is only partly checked.
  bool is_named = false;
  // Are run in place of generated graphs.
  std::optional<ModelPieces> pieces{};
};

// Runs generated graphs, and adds their counts and findings to a report that has its cells. Fails
// only if the target does not start.
Status check_graphs(const GraphPlan& plan, const RunSettings& settings, Report& report);

}  // namespace litecheck::harness
