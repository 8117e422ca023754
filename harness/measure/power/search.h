#pragma once

#include "cases/generate/generator.h"
#include "harness/measure/power/fault.h"

// Looks for a planted fault with the default generator or with a baseline, in this process.
namespace litecheck::harness::power {

// One series for each op and type that has the fault.
std::vector<cases::Series> series_of(const Fault& fault, uint64_t seed);

// The case that `check` runs at an index. With a rule named, half of them aim at ties.
oracle::Trial default_trial(const Fault& fault, const cases::Series& series, uint64_t index);

// Whether `check`, with the fault's setting, would count the case as failed.
bool is_finding(const Fault& fault, const oracle::Trial& trial, Outcome outcome);
inline bool shows(const Fault& fault, const oracle::Trial& trial) {
  return is_finding(fault, trial, run_planted(fault, trial.graph));
}

// The first failure of a search that takes a case of each series in turn.
struct Sighting {
  uint64_t cases;
  double cpu_seconds;
  // Of the case as it was drawn.
  size_t input_values;
  size_t series;
};

// Each gives up after `cases` for each series. The baselines know no rounding rules.
using Search = std::optional<Sighting>(const Fault& fault, uint64_t seed, uint64_t cases);
Search search_by_default;
// Every knob uniform and apart from the others, calibrated ranges, and one step of tolerance.
Search search_uniformly;
// libFuzzer on the conformance target, in a child process. Only Clang builds it.
Search search_by_fuzzing;

double cpu_seconds();

// Runs `cases` cases, spread over the plain kernels' ops and types, under every arithmetic. Returns
// a line for each that is not passed.
std::vector<std::string> false_alarms(uint64_t seed, uint64_t cases, oracle::TierSet tiers);

}  // namespace litecheck::harness::power
