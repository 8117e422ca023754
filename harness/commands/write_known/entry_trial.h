#pragma once

#include <deque>

#include "harness/commands/cell.h"
#include "harness/commands/check.h"
#include "harness/commands/commentary.h"
#include "harness/report/report.h"

namespace litecheck::harness {

// Entries that are fitted to one run miss a few failures of the next. So each op that has findings
// goes on under its entries, until they have long excused all that fails. A failure that they miss
// widens one, or else becomes a finding of its cell. The findings are left with their entries.
// Each cell has had `cases` of the shard.
void try_new_entries(std::vector<CheckedCell>& cells, uint64_t cases, Shard shard,
                     std::deque<Tester>& testers, Commentary& commentary, Notes& remarks);

}  // namespace litecheck::harness
