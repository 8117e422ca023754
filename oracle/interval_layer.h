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
};

struct LayerBounds {
  Tier tier = Tier::kTypical;
  // What each output may hold where the runtime shows it.
  std::vector<ExpectedOutput> shown{};
  // The two ends of what later operators may read of it: a runtime that fuses them need not round.
  Values passed_on{};
};

// For an addition whose sum comes later in the graph.
inline constexpr double kLeastNeighbouringTerms = 16;

// `neighbouring_terms` is the length of the longest sum that an addition could be folded into, or 0
// for an operator that stands alone. The reason says why nothing can be known of the outputs.
Result<LayerBounds> bound_outputs(LayerEnds ends, const Criteria& criteria,
                                  double neighbouring_terms);

// The same interval as the value's two ends.
ExpectedOutput expected_between(const Value& value);

}  // namespace litecheck::oracle
