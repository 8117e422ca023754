#pragma once

#include "model/model.h"
#include "model/outcome.h"

namespace litecheck::harness::power {

// A mistake in fusing operators, sharing their memory or running them again.
struct GraphFault {
  std::string_view id;
  std::string_view mistake;
  // The public report or fix that it is modelled on.
  std::string_view source;
  // Makes each invocation that `bound` has. Gives nothing if the model has no place for the fault.
  std::optional<Outcome> (*run)(Model model, const Subgraph& bound);
};

std::span<const GraphFault> graph_faults();

}  // namespace litecheck::harness::power
