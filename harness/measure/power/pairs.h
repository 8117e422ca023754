#pragma once

#include "cases/generate/generator.h"
#include "harness/measure/power/fault.h"

// Two planted faults in one kernel.
namespace litecheck::harness::power {

struct FaultPair {
  const Fault* first;
  const Fault* second;
  OpCode op;
  DataType type;
};

// Every two of them that a run with default settings can show in one op and type.
std::vector<FaultPair> pairs_among(std::span<const Fault* const> faults);

// Whether each shows in some case of the series where the other does not. If not, one of them can
// be seen only once the other is mended.
bool show_apart(const FaultPair& pair, const cases::Series& series, uint64_t cases);

// Each element has the first's error if that has one there, and else the second's.
Outcome run_both(const Fault& first, const Fault& second, const Subgraph& graph);

}  // namespace litecheck::harness::power
