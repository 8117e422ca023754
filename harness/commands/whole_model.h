#pragma once

#include "harness/commands/model_loader.h"
#include "harness/commands/session.h"

namespace litecheck::harness {

// One subgraph that has been judged layer by layer, to be run as a whole.
struct WholeRun {
  const ModelPlan& plan;
  const LoadedModel& loaded;
  size_t subgraph;
  const Invocations& invocations;
  const Chain& chain;
};

// Runs it, and adds a finding if it breaks down or disagrees with its layers. Any other verdict
// than those two comes with its reason.
Judgement check_whole(const WholeRun& run, Session& session, const RunSettings& settings);

}  // namespace litecheck::harness
