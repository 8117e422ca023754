#pragma once

#include <string>
#include <vector>

#include "model/model.h"

namespace litecheck::harness {

// A departure of the model itself from the quantization rules. No kernel is at fault for it.
struct RuleWarning {
  size_t layer;
  std::string tensor;
  std::string text;
};

// For one layer of a model that has passed `validate`, whether or not the layer is valid.
void check_rules(const Subgraph& graph, size_t layer, std::vector<RuleWarning>& warnings);

}  // namespace litecheck::harness
