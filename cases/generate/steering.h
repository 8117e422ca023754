#pragma once

#include "cases/generate/generator.h"
#include "cases/spec/condition.h"

namespace litecheck::cases {

// Refuses conditions that ask of one parameter what no value of it can give.
Status check_attainable(const Conditions& conditions, DataType type);

// What searches may still spend, in values made. It is a count and no time, so that a case does not
// depend on the machine.
struct SearchBudget {
  double work = 2e7;
};

// Case `index` among those of the series that meet the conditions, the same on every platform. A
// draw that misses them has its knobs turned until it does not. Refuses if a fixed amount of work
// finds none. A malformed case has no parameters, so it is made from one that meets them.
Result<Trial> generate_meeting(const Series& series, uint64_t index, const Conditions& conditions);
// The same for one of several searches that share a budget.
Result<Trial> generate_meeting(const Series& series, uint64_t index, const Conditions& conditions,
                               SearchBudget& budget);

}  // namespace litecheck::cases
