#pragma once

#include "model/walker.h"

namespace litecheck {

// What the operators with variable tensors have been fed during a walk. Such an operator cannot be
// cut out with its state, only with all the calls that have led to it.
class LayerHistory {
 public:
  explicit LayerHistory(const Model& model) : model_(model) {}

  // Takes a bound layer's call as the latest, and binds the layer to all so far.
  Status extend(Place place, Subgraph& layer);

 private:
  const Model& model_;
  std::map<Place, Subgraph> sequences_;
};

}  // namespace litecheck
