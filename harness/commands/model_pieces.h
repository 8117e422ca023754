#pragma once

#include "cases/graphs/cut.h"
#include "harness/commands/model.h"
#include "oracle/graph_trial.h"

namespace litecheck::harness {

// Each run of two to four layers in a model's main subgraph, on what they read in a clean run.
class ModelPieces {
 public:
  static Result<ModelPieces> of(const ModelPlan& plan, const RunSettings& settings);

  [[nodiscard]] size_t size() const { return runs_.size(); }
  // Refuses one of which no value can be judged.
  [[nodiscard]] Result<oracle::GraphTrial> piece(size_t index) const;

 private:
  explicit ModelPieces(const RunSettings& settings)
      : criteria_(settings.criteria), limits_(settings.limits) {}

  oracle::Criteria criteria_;
  Limits limits_;
  Case whole_;
  cases::Trace trace_;
  // The first operator of each, and the one after its last.
  std::vector<std::pair<size_t, size_t>> runs_;
};

}  // namespace litecheck::harness
