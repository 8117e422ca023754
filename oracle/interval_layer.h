#pragma once

#include "model/walker.h"
#include "oracle/expectation.h"

// One operator of a graph, whose operands are known only to lie between two ends.
namespace litecheck::oracle {

// The operator bound to the lowest values of its operands, and to the highest. Its outputs have
// their shapes.
struct LayerEnds {
  Subgraph low;
  Subgraph high;

  // Bound to the values half way between.
  [[nodiscard]] Subgraph centre() const;
  // Bound to 0 wherever that lies between, and else to the lowest values.
  [[nodiscard]] Subgraph inmost() const;
};

struct LayerBounds {
  Tier tier = Tier::kTypical;
  // What each output may hold where the runtime shows it.
  std::vector<ExpectedOutput> shown{};
  // The two ends of what later operators may read of it: a runtime that fuses them need not round.
  Values passed_on{};
};

// What a runtime could fold an operator into.
struct Surroundings {
  // The terms of the longest sum so far; at least a few, for one that comes later. 0 for an
  // operator that stands alone.
  double longest_sum = 16;
  // Whether folding the model's float constants into each other would round nothing.
  bool has_short_constants = true;
};
Surroundings surroundings_in(const Model& model);

// For a layer that passes `check`. The reason says why nothing can be known of the outputs.
Result<LayerBounds> bound_outputs(LayerEnds ends, const Criteria& criteria,
                                  const Surroundings& surroundings);

// The same interval as the value's two ends.
ExpectedOutput expected_between(const Value& value);

}  // namespace litecheck::oracle
