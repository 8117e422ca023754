#pragma once

#include "oracle/expectation.h"

namespace litecheck::oracle {

// A bound subgraph of one operator, and what the oracle expects of it.
struct Trial {
  Subgraph graph;
  // Its outputs are in the subgraph's order.
  Expectation expectation;
  Criteria criteria{};

  [[nodiscard]] Node node() const { return only_node(graph); }
};

// The subgraph must have one operator, which writes all of its outputs. An output whose shape
// comes from an input's data gets that shape.
Trial make_trial(Subgraph graph, const Criteria& criteria = {});

}  // namespace litecheck::oracle
