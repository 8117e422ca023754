#pragma once

#include "cases/shrink/hypotheses.h"

namespace litecheck::cases {

// Joins hypotheses that are forms of one fault, until no two are. Some pairs can only be told
// once every failure of the sample has had its turn, which `all_are_covered` says.
void merge_hypotheses(Hypotheses& known, bool all_are_covered);

}  // namespace litecheck::cases
