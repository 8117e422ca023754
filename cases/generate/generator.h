#pragma once

#include "cases/generate/build.h"

namespace litecheck::cases {

// Draws a case of an op in one of its types. Unless `tiers` has extreme or malformed the case is
// meant to have one answer, but its tier is the oracle's to say and may be any.
Trial draw_trial(Choices& choices, OpCode op, DataType type, oracle::TierSet tiers);

// A numbered sequence of cases, the same on every platform.
struct Series {
  uint64_t seed;
  OpCode op;
  DataType type;
  oracle::TierSet tiers = oracle::TierSet::judged();
  // For all tensors together, on a target with little memory.
  uint64_t max_bytes = UINT64_MAX;
  oracle::Criteria criteria{};
};

// The description of some case. Every case of an op and type has the same parameters.
const Spec& example_spec(OpCode op, DataType type);

// Whether all of its tensors together take no more.
bool fits(const Subgraph& graph, uint64_t max_bytes);

// Makes a case of what has been drawn, or of something like it.
using Builder = std::function<Result<Trial>(const Spec&, const DataPlan&)>;

// Draws until the tier and the size suit the series. Refuses if there seems to be no such case.
Result<Trial> generate(const Series& series, uint64_t index, const Builder& builder = build);

}  // namespace litecheck::cases
