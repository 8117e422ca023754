#pragma once

#include <set>

#include "harness/commands/model.h"

namespace litecheck::harness {

struct LoadedModel {
  // As it was given.
  Buffer file;
  Metadata metadata;
  // Each subgraph is bound. The main one has the user's inputs, those stored in a case file, or
  // generated ones. Stale shapes are worked out again.
  Model model;
  // Of a case file.
  size_t invocations = 1;
  // What was mended while reading.
  std::set<std::string> deviations;
};

Result<LoadedModel> load_model(const ModelPlan& plan, const Limits& limits);

}  // namespace litecheck::harness
