#pragma once

#include "model/case_file.h"
#include "oracle/interval_layer.h"
#include "oracle/trial.h"

// Judging a model from its inputs and outputs alone: each operator's interval is passed to the
// next.
namespace litecheck::oracle {

// Counts of output values, by how closely they are held.
struct Sharpness {
  size_t values = 0;
  // Within a 32nd of their scale, or 2 steps. A wider interval would catch next to nothing.
  size_t judged = 0;
  // Within 2 steps, or for floats 1e-4 of their scale.
  size_t sharp = 0;

  // Their scale is their largest magnitude, or that of the floats that they were made of.
  void add(const ExpectedOutput& output, double operand_scale = 0);
};

// A case of any number of operators, subgraphs and invocations, and what the oracle expects of it.
struct GraphTrial {
  Case test;
  // Its subgraph is the main one, bound to every invocation, so it has no one node. It is extreme
  // if nothing can be known of some operator's outputs.
  Trial trial;
  Sharpness sharpness{};
};

// Refuses only a model that passes a limit, such as one whose loop never ends.
Result<GraphTrial> make_graph_trial(Case test, const Criteria& criteria,
                                    const WalkLimits& limits = {});

// The least scale of a valid layer's float results: that of its operands where those can cancel,
// and else no more than 1.
double operand_scale(const Subgraph& layer);

}  // namespace litecheck::oracle
