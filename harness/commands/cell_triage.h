#pragma once

#include <deque>

#include "harness/commands/cell.h"
#include "harness/commands/commentary.h"

namespace litecheck::harness {

// Makes the findings of each symptom that has had failures since it was last triaged.
void triage_cells(std::vector<CheckedCell>& cells, std::deque<Tester>& testers,
                  Commentary& commentary);

}  // namespace litecheck::harness
