#pragma once

#include <functional>
#include <set>

#include "cases/generate/generator.h"
#include "harness/report/report.h"
#include "harness/triage/settings.h"

namespace litecheck::harness {

// The generated cases that the user asked for.
struct Selection {
  // All with one seed and one set of tiers. There is at least one.
  std::vector<cases::Series> series;
  // In each series.
  uint64_t cases;
  // What was asked for by name; empty where it was left to the default.
  std::set<OpCode> ops{};
  std::set<DataType> types{};
  // What has no case that meets --where, and so no series.
  std::vector<CellName> left_out{};
};

// Leaves out the series that have no case that meets --where. Refuses if that leaves none, or none
// of something that was named.
Status narrow_to_where(Selection& selection, const RunSettings& settings);

// Says "NAME: `why`" for each op and type that was asked for by name and in which no cell is one
// for which `is_covered` holds. Where both were named, each pair counts that has cases.
void note_uncovered(const Selection& selection,
                    const std::function<bool(OpCode, DataType)>& is_covered, std::string_view why,
                    Notes& notes);
// The same for the cells of a report.
void note_uncovered(const Selection& selection, bool (*is_covered)(const Tally&),
                    std::string_view why, Report& report);

}  // namespace litecheck::harness
