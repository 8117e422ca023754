#pragma once

#include <deque>

#include "harness/commands/cell.h"
#include "harness/commands/commentary.h"

namespace litecheck::harness {

FailureSet failures_of(const CheckedCell& cell, const Symptom& symptom, const FailureGroup& group);
// Lets the failures go by what is firmly known of `symptom`. Those of their own symptom come first.
void add_precedents(const Symptom& symptom, const Triaged& triaged, FailureSet& failures);

// Makes the findings of each symptom that has had failures since it was last triaged.
void triage_cells(std::vector<CheckedCell>& cells, std::deque<Tester>& testers,
                  Commentary& commentary);

}  // namespace litecheck::harness
