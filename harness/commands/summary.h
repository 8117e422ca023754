#pragma once

#include "harness/report/report.h"
#include "harness/triage/results.h"
#include "harness/triage/tester.h"

// From what a run has gathered to its report.

namespace litecheck::harness {

// Adds the cell, and how each known failure of its op and type fared.
void add_cell(Report& report, OpCode op, DataType type, const Results& results,
              const KnownFailures& known,
              const std::function<cases::Spec(uint64_t)>& describe_case);

// Saves the finding's case, unless it has a file already, and lists it.
void add_finding(Report& report, Finding finding, const RunSettings& settings);

// Stops the target, and adds all that went wrong with it outside any case.
void close_target(Report& report, Tester& tester, const RunSettings& settings);

// Once all cells are in: says so if the run judged nothing, or if --match compared nothing.
// `expects_values` is whether it was asked for cases that have an answer.
void note_what_was_judged(Report& report, bool expects_values, const RunSettings& settings);

}  // namespace litecheck::harness
