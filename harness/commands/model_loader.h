#pragma once

#include <set>

#include "harness/commands/model.h"
#include "harness/commands/stand_ins.h"

namespace litecheck::harness {

using Invocations = std::vector<std::vector<Feed>>;

struct LoadedModel {
  // As it was given.
  Buffer file;
  Metadata metadata;
  // Each subgraph is valid.
  Model model;
  // Of one subgraph, from the user's inputs or those stored in a case file; else none.
  Invocations given;
  // What was mended while reading.
  std::set<std::string> deviations;
  size_t given_subgraph = 0;
};

Result<LoadedModel> load_model(const ModelPlan& plan, const Limits& limits);

// The main subgraph's inputs get the shapes of the first invocation.
Case case_with_inputs(Model model, const Invocations& invocations);

struct EntryInputs {
  Invocations invocations;
  Guess guess;
};
// For invoking one subgraph: those given, or the generated ones on which most layers have a result.
// Refuses a model that passes a limit on the built-in kernels, so no target waits for an endless
// loop.
Result<EntryInputs> inputs_for(const LoadedModel& loaded, size_t subgraph, uint64_t seed,
                               const Limits& limits);

}  // namespace litecheck::harness
