#pragma once

#include "model/model.h"

// Which subgraphs a runtime gets to, from where.
namespace litecheck {

// For each subgraph, whether invoking the main one can lead to it.
std::vector<bool> reachable_subgraphs(const Model& model);

// "subgraph 1", with the keys of its signatures.
std::string subgraph_text(const Model& model, size_t subgraph);

// The same model, in which that subgraph has changed places with the main one.
Model with_main(Model model, size_t subgraph);

}  // namespace litecheck
