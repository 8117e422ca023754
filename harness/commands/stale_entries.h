#pragma once

#include "cases/generate/generator.h"
#include "harness/triage/results.h"
#include "harness/triage/tester.h"

// A rare fault's entry may match no failure by chance, so it gets cases of its own.
namespace litecheck::harness {

// Their indexes come after those of any series.
inline constexpr uint64_t kFirstAimedIndex = uint64_t{1} << 62;
Result<Trial> aimed_case(const cases::Series& series, uint64_t index, const RunSettings& settings);

// For each entry that would be called stale, runs up to `count` cases that it describes, until it
// matches. Only failures are booked, as the passes are no part of what was asked for.
void try_stale_entries(const cases::Series& series, uint64_t count, Results& results,
                       Tester& tester, const RunSettings& settings);

}  // namespace litecheck::harness
