#pragma once

#include "model/model.h"

// Values are drawn, carried over and shrunk tensor by tensor. Meanwhile each input of a sequence
// holds those of all invocations, along a first axis of its own. One invocation needs no such axis.
namespace litecheck::cases {

// For inputs that have no data yet.
void add_invocation_axis(Subgraph& graph, size_t invocations);
// For a bound subgraph whose inputs keep their shapes. It is left with no later feeds.
void stack_feeds(Subgraph& graph);
void unstack_feeds(Subgraph& graph, size_t invocations);

}  // namespace litecheck::cases
